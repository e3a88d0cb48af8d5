/**
 * Kafka's transaction APIs, over {@link io.frazil.wal.transaction.Transactions}. Any broker answers
 * for any transactional id.
 */
package io.frazil.broker.transaction;
