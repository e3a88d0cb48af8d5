/**
 * The log: records in an object store, and their order in a SQL database. Start at {@link
 * io.frazil.wal.Wal}, which opens the parts and runs their background jobs.
 */
package io.frazil.wal;
