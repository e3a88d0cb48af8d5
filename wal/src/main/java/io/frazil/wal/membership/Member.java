package io.frazil.wal.membership;

import java.util.Optional;

/**
 * One stay of a broker in the cluster.
 *
 * @param brokerId small, unique among live members, and kept across restarts where possible
 * @param token never given out again
 */
public record Member(int brokerId, long token, String host, int port, Optional<String> rack) {}
