/**
 * Tries what a broker will do with its settings, and says what is missing. Start at {@link
 * io.frazil.broker.check.Preflight}. Nothing here joins a cluster, migrates a database or writes to
 * the log.
 */
package io.frazil.broker.check;
