package io.frazil.broker.kafka;

import java.util.Map;

/** Clients are offered protocol version 1. */
class SqliteTransactionsTest extends TransactionsContract {
  @Override
  Map<String, String> settings() {
    return Map.of("transaction.version", "1");
  }
}
