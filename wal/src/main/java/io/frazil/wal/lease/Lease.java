package io.frazil.wal.lease;

/**
 * The right to do the named work.
 *
 * @param token greater than that of every earlier lease
 * @param holder the membership token of the broker that holds it
 */
public record Lease(String name, long token, long holder) {}
