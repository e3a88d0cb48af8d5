package io.frazil.broker.kafka;

import io.frazil.broker.cluster.NewTopics;
import java.util.Map;
import org.apache.kafka.common.config.AbstractConfig;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.common.config.ConfigDef.Importance;
import org.apache.kafka.common.config.ConfigDef.Range;

/** The broker settings that the Kafka APIs act on. */
public record KafkaApisConfig(NewTopics newTopics, int maxFetchBytes) {
  private static final String AUTO_CREATE = "auto.create.topics.enable";
  private static final String PARTITIONS = "num.partitions";
  public static final String MAX_FETCH_BYTES = "fetch.max.bytes";

  public static ConfigDef definition() {
    return new ConfigDef()
        .define(
            AUTO_CREATE,
            ConfigDef.Type.BOOLEAN,
            true,
            Importance.HIGH,
            "Whether a topic is created when a client first asks for it.")
        .define(
            PARTITIONS,
            ConfigDef.Type.INT,
            1,
            Range.atLeast(1),
            Importance.MEDIUM,
            "The partitions of a new topic, unless its creator says otherwise.")
        .define(
            MAX_FETCH_BYTES,
            ConfigDef.Type.INT,
            16 << 20,
            Range.between(1024, 1 << 30),
            Importance.LOW,
            "The most bytes of records in the reply to one fetch, apart from a first batch that is"
                + " larger. Replies shrink as all those not yet sent approach twice this.");
  }

  /** Reads the keys of {@link #definition()} and ignores all others. */
  public static KafkaApisConfig from(Map<String, String> settings) {
    var config = new AbstractConfig(definition(), settings, false);
    return new KafkaApisConfig(
        new NewTopics(config.getBoolean(AUTO_CREATE), config.getInt(PARTITIONS)),
        config.getInt(MAX_FETCH_BYTES));
  }
}
