/**
 * The APIs that make, grow and delete topics, and that describe and change settings. These call the
 * database, so they run on worker threads.
 */
package io.frazil.broker.admin;
