package io.frazil.wal.transaction;

import java.time.Duration;
import java.util.Map;
import org.apache.kafka.common.config.AbstractConfig;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.common.config.ConfigDef.Importance;

/**
 * The settings of transactions.
 *
 * @param protocolVersion the level of the feature {@code transaction.version} that clients are told
 */
public record TransactionConfig(Duration maxTimeout, Duration idExpiration, short protocolVersion) {
  public static final String MAX_TIMEOUT = "transaction.max.timeout.ms";
  public static final String ID_EXPIRATION = "transactional.id.expiration.ms";
  public static final String PROTOCOL_VERSION = "transaction.version";

  public static ConfigDef definition() {
    return new ConfigDef()
        .define(
            MAX_TIMEOUT,
            ConfigDef.Type.INT,
            (int) Duration.ofMinutes(15).toMillis(),
            ConfigDef.Range.atLeast(1),
            Importance.MEDIUM,
            "The greatest transaction.timeout.ms that a producer may ask for. An open transaction holds back the read_committed consumers and the tables of its partitions.")
        .define(
            ID_EXPIRATION,
            ConfigDef.Type.INT,
            (int) Duration.ofDays(7).toMillis(),
            ConfigDef.Range.atLeast(1),
            Importance.LOW,
            "How long a transactional id is remembered after its last transaction.")
        .define(
            PROTOCOL_VERSION,
            ConfigDef.Type.SHORT,
            (short) 2,
            ConfigDef.Range.between(1, 2),
            Importance.LOW,
            "The transaction protocol that clients are offered. With 2, each transaction has its own epoch. Clients that know only 1 work with either.");
  }

  public static TransactionConfig from(Map<String, String> settings) {
    AbstractConfig values = new AbstractConfig(definition(), definition().parse(settings), false);
    return new TransactionConfig(
        Duration.ofMillis(values.getInt(MAX_TIMEOUT)),
        Duration.ofMillis(values.getInt(ID_EXPIRATION)),
        values.getShort(PROTOCOL_VERSION));
  }
}
