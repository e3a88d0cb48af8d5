package io.frazil.broker.kafka;

import io.frazil.testkit.Postgres;
import java.util.Map;

/** Clients are offered protocol version 2, as by default. */
class PostgresTransactionsTest extends TransactionsContract {
  @Override
  Map<String, String> settings() {
    return Map.of("metadata.url", Postgres.newDatabaseUrl());
  }
}
