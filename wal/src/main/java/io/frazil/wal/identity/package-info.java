/**
 * Makes sure that the database and the object store belong together. Start at {@link
 * io.frazil.wal.identity.ClusterIdentity}.
 *
 * <p>With a database that is empty, foreign or restored from a backup, a broker would hand out
 * offsets twice and take acknowledged records for garbage. It stops writing instead.
 */
package io.frazil.wal.identity;
