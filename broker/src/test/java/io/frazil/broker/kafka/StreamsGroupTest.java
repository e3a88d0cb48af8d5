package io.frazil.broker.kafka;

import static org.assertj.core.api.Assertions.assertThat;

import io.frazil.broker.app.Broker;
import io.frazil.broker.app.LocalBrokers;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.common.utils.Utils;
import org.apache.kafka.streams.KafkaStreams;
import org.apache.kafka.streams.StreamsBuilder;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Kafka Streams, unchanged, with tasks that the broker assigns. */
class StreamsGroupTest {
  @TempDir private Path dir;

  @Test
  void instancesShareTasksAndCopyEachRecordOnce() throws Exception {
    Map<String, String> settings = new HashMap<>(Members.QUICK);
    settings.put("group.streams.heartbeat.interval.ms", "50");
    settings.put("group.streams.min.heartbeat.interval.ms", "50");
    try (Broker broker = LocalBrokers.start(dir.resolve("broker"), settings);
        Admin admin = Admin.create(Map.of("bootstrap.servers", broker.bootstrapServers()));
        var output = new TransactionClients(broker.bootstrapServers(), "out")) {
      admin
          .createTopics(
              List.of(new NewTopic("in", 2, (short) 1), new NewTopic("out", 1, (short) 1)))
          .all()
          .get();

      try (KafkaStreams staying = start(broker, "staying")) {
        try (KafkaStreams leaving = start(broker, "leaving")) {
          WireBroker.eventually(() -> tasksOf(staying) == 1 && tasksOf(leaving) == 1);
          Members.send(broker.bootstrapServers(), "in", "a");
          WireBroker.eventually(() -> !output.committed(0).isEmpty());
          assertThat(admin.describeStreamsGroups(List.of("copy")).all().get().values())
              .singleElement()
              .matches(group -> group.members().size() == 2);
        }
        WireBroker.eventually(() -> tasksOf(staying) == 2);
        Members.send(broker.bootstrapServers(), "in", "b");
        WireBroker.eventually(() -> output.committed(0).contains("b"));
      }

      assertThat(output.committed(0)).containsExactly("a", "b");
    }
  }

  private KafkaStreams start(Broker broker, String name) {
    var topology = new StreamsBuilder();
    topology.stream("in").to("out");
    String serde = Serdes.StringSerde.class.getName();
    var streams =
        new KafkaStreams(
            topology.build(),
            Utils.mkProperties(
                Map.of(
                    "bootstrap.servers",
                    broker.bootstrapServers(),
                    "application.id",
                    "copy",
                    "group.protocol",
                    "streams",
                    "processing.guarantee",
                    "exactly_once_v2",
                    "state.dir",
                    dir.resolve(name).toString(),
                    "fetch.max.wait.ms",
                    "20",
                    "default.key.serde",
                    serde,
                    "default.value.serde",
                    serde)));
    streams.start();
    return streams;
  }

  private static int tasksOf(KafkaStreams instance) {
    return instance.metadataForLocalThreads().stream()
        .mapToInt(thread -> thread.activeTasks().size())
        .sum();
  }
}
