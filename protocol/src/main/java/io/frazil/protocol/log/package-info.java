/** Logging of what clients do wrong. */
package io.frazil.protocol.log;
