package io.frazil.wal.index;

/**
 * An aborted transaction in one partition: its producer's batches from {@code firstOffset} up to
 * the marker.
 */
public record Abort(long producerId, long firstOffset, long markerOffset) {}
