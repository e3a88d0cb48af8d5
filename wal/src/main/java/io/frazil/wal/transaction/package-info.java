/**
 * Kafka's transactions. Start at {@link io.frazil.wal.transaction.Transactions}. Any broker serves
 * any transactional id, under the lock of its row, and a transaction ends everywhere in one SQL
 * transaction.
 */
package io.frazil.wal.transaction;
