package io.frazil.wal.membership;

import java.util.Optional;

/** Where clients reach a broker, and its zone. */
public record BrokerAddress(String host, int port, Optional<String> rack) {}
