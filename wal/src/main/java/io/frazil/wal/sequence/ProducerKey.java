package io.frazil.wal.sequence;

/** One producer in one partition. */
public record ProducerKey(long partitionKey, long producerId) {}
