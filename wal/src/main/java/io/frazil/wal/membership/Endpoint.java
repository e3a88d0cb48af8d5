package io.frazil.wal.membership;

/** Where clients reach one listener of a broker. */
public record Endpoint(String host, int port) {}
