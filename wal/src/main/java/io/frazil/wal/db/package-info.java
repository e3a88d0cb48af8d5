/**
 * The metadata database, SQLite or PostgreSQL, behind one body of SQL. Start at {@link
 * io.frazil.wal.db.Database}. A transaction that has returned is durable.
 */
package io.frazil.wal.db;
