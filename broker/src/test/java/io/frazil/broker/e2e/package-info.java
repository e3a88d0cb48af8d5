/**
 * Tests of the packaged distribution as separate processes, through real clients and readers: real
 * data read by Trino, and records that must survive kills and outages.
 */
package io.frazil.broker.e2e;
