package io.frazil.lakehouse;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.apache.kafka.common.record.internal.SimpleRecord;
import org.junit.jupiter.api.Test;

/** What one topic holds takes neither the broker's heap nor the turn of other tables. */
class HeavyTablesTest extends SiteTest {
  @Test
  void otherTablesMoveWhileOneIsRewritten() {
    site.settings.put("compactor.threads", "1");
    Node node = site.start(1);
    node.commit("t", numbered(1));
    List<Object> meanwhile = new ArrayList<>();
    site.beforeWidening(
        "t",
        () -> {
          node.commit("other", numbered(7));
          meanwhile.addAll(site.column("other", "n"));
        });

    node.commit("t", "{\"n\":1.5}");

    assertThat(meanwhile).containsExactly(7L);
    assertThat(site.column("t", "n")).containsExactlyInAnyOrder(1.0, 1.5);
  }

  @Test
  void rowsOfMorePartitionsThanMemoryCanListAreCommittedInParts() {
    Node node = site.start(1);
    node.send("t", 0, onePerDay(2000, n -> objectWithKeys(n == 0 ? 100 : 1)));

    node.run();

    assertThat(site.table("t").currentSnapshot().summary()).containsEntry("total-records", "2000");
    assertThat(site.table("t").snapshots())
        .extracting(snapshot -> snapshot.summary().get("added-data-files"))
        .containsExactly("1000", "1000");
    assertThat(node.hold(node.topic("t"))).contains(2000L);
  }

  @Test
  void deadLettersOfManyDaysShareAFile() {
    Node node = site.start(1);
    node.send("t", 0, onePerDay(50, n -> BROKEN));

    node.run();

    assertThat(site.table("t_dlq").currentSnapshot().summary())
        .containsEntry("total-records", "50")
        .containsEntry("total-data-files", "1");
  }

  @Test
  void aWideTableThatKeepsGainingColumnsForgetsOldSchemas() {
    Node node = site.start(1);
    node.create("t", Map.of("table.commit.interval.ms", "0"));

    for (int keys = 1960; keys < 1974; keys++) {
      node.send("t", objectWithKeys(keys));
      node.runUntil(() -> node.status("t").lag() == 0);
    }

    assertThat(site.table("t").schemas()).hasSizeLessThan(10);
    assertThat(site.table("t").currentSnapshot().summary()).containsEntry("total-records", "14");
  }

  @Test
  void recordsTooLargeForARowAreDeadLetters() {
    Node node = site.start(1);
    node.commit("t", "{\"n\":1,\"l\":[0]}");

    node.send("t", "{\"n\":2,\"l\":[" + "0,".repeat(520_000) + "0]}");
    node.send("t", "{\"n\":3,\"l\":[" + "0,".repeat(1_000_000) + "0]}");
    node.send("t", "{\"n\":4" + ",\"n\":4".repeat(300_000) + "}");
    node.send("t", "{\"n\":5,\"s\":\"" + "x".repeat(16 << 20) + "\"}");
    node.run();

    assertRows("t", 1, 2);
    assertThat(site.column("t_dlq", "error"))
        .map(String::valueOf)
        .satisfiesExactly(
            error -> assertThat(error).contains("more than 1000000 elements"),
            error -> assertThat(error).contains("More than 200000 values"),
            error -> assertThat(error).contains("at most 16777216 are read"));
  }

  private static String objectWithKeys(int keys) {
    return IntStream.range(0, keys)
        .mapToObj(k -> "\"k" + k + "\":1")
        .collect(joining(",", "{", "}"));
  }

  private static List<SimpleRecord> onePerDay(int days, IntFunction<String> value) {
    return IntStream.range(0, days)
        .mapToObj(
            n -> new SimpleRecord(Duration.ofDays(n).toMillis(), value.apply(n).getBytes(UTF_8)))
        .toList();
  }
}
