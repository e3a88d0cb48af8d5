/**
 * Decides which batches enter the log, and at which offsets. Start at {@link
 * io.frazil.wal.sequence.Sequencer}, a pure function that gives idempotent producers Kafka's
 * guarantees.
 */
package io.frazil.wal.sequence;
