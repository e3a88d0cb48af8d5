/**
 * Looks inside Kafka record batches without making an object per record. Start at {@link
 * RecordCursor}, which serves validation, searches by time and the compactor alike.
 */
package io.frazil.wal.batch;
