package io.frazil.wal.read;

/** A record that a search by time found. */
public record TimestampedOffset(long offset, long timestamp) {}
