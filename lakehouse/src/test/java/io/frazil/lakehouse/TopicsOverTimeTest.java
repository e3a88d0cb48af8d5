package io.frazil.lakehouse;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.frazil.lakehouse.status.TableControlException;
import io.frazil.lakehouse.status.TableDescription;
import io.frazil.lakehouse.status.TableStatus;
import io.frazil.lakehouse.status.TableStatus.State;
import io.frazil.wal.topic.Topic;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.common.record.internal.SimpleRecord;
import org.junit.jupiter.api.Test;

/** Topics come, idle, change and go; operators pause them; their tables stay bounded. */
class TopicsOverTimeTest extends SiteTest {
  @Test
  void theFirstRecordIsCommittedAtOnceAndLaterOnesOncePerInterval() {
    Node node = site.start(1);
    node.send("t", numbered(0));
    node.step();
    node.step();
    assertRows("t", 0);

    for (int n = 1; n <= 41; n++) {
      node.send("t", numbered(n));
      node.step();
    }

    assertThat(site.snapshots("t")).isEqualTo(3);
    assertThat(node.status("t").lag()).isBetween(1L, 3L);
  }

  @Test
  void manyRangesOfManyPartitionsMakeOneSnapshot() {
    site.settings.put("compactor.range.bytes", "2000");
    Node node = site.start(1);
    node.wal.topics().create("t", 3, Map.of());
    for (int batch = 0; batch < 30; batch++) {
      node.send("t", batch % 3, numbered(IntStream.range(20 * batch, 20 * batch + 20).toArray()));
    }

    node.run();

    assertRows("t", IntStream.range(0, 600).toArray());
    assertThat(site.snapshots("t")).isEqualTo(1);
    assertThat(node.lakehouse.tables().describe("t").contents().dataFiles()).isBetween(3L, 6L);
  }

  @Test
  void partitionsAddedLaterReachTheTable() {
    Node node = site.start(1);
    node.commit("t", numbered(1));
    node.wal.topics().addPartitions(node.topic("t").id(), 3);

    node.send("t", 2, numbered(2));
    node.run();

    assertThat(site.column("t", "_kafka_partition")).containsExactlyInAnyOrder(0, 2);
  }

  @Test
  void anIdleBrokerWritesNothing() throws IOException {
    Node node = site.start(1);
    node.create("empty", Map.of());
    node.commit("t", numbered(1));
    List<Path> before = files("");

    for (int hour = 0; hour < 5; hour++) {
      site.clock.advance(Duration.ofHours(1));
      node.run();
    }

    assertThat(files("")).containsExactlyInAnyOrderElementsOf(before);
    assertThat(node.status("empty").state()).isEqualTo(State.WAITING);
    assertThat(site.catalog().tableExists(Site.id("empty"))).isFalse();
  }

  @Test
  void deadLettersAloneMoveProgressAndFreeTheLog() {
    Node node = site.start(1);

    node.commit("t", BROKEN, BROKEN);

    assertThat(site.rows("t")).isEmpty();
    assertDeadLetters("t", 0L, 1L);
    assertThat(node.hold(node.topic("t"))).contains(2L);
    assertThat(node.meters.counter("frazil.table.dead.letters", "topic", "t").count()).isEqualTo(2);
  }

  @Test
  void aDeletedTopicDrainsBeforeItsSuccessorContinuesTheTable() {
    Node node = site.start(1);
    Topic first = node.topic("t");
    node.commit("t", "{\"n\":1}", BROKEN);
    node.lakehouse.control().pause("t");
    node.send("t", numbered(2));
    node.wal.topics().delete(first.id());
    node.commit("t", "{\"n\":3}", BROKEN);
    assertThat(node.lakehouse.tables().list())
        .extracting(TableStatus::state)
        .containsExactly(State.PAUSED, State.STUCK);
    assertRows("t", 1);

    node.lakehouse.control().resume("t", Optional.empty());
    node.run();
    node.lakehouse.keepHouse();

    assertRows("t", 1, 2, 3);
    assertDeadLetters("t", 1L, 1L);
    assertThat(node.wal.topics().byId(first.id())).isEmpty();
    assertThat(node.lakehouse.tables().list()).hasSize(1);
  }

  @Test
  void aTopicMadeAgainAfterItsTableWasDroppedStartsAFreshOne() {
    Node node = site.start(1);
    node.commit("t", numbered(1));
    site.catalog().dropTable(Site.id("t"));
    node.wal.topics().delete(node.topic("t").id());

    node.commit("t", numbered(2));

    assertRows("t", 2);
  }

  @Test
  void abandoningWorksWhileTheCatalogIsDownAndSkipsOnlyTheBacklog() {
    Node node = site.start(1);
    node.commit("t", numbered(1));
    site.catalogProxy.down();
    node.send("t", numbered(2, 3));

    assertThat(node.lakehouse.control().abandon("kafka.t")).contains("Gave up 2 records");
    assertThat(node.hold(node.topic("t"))).contains(3L);
    site.catalogProxy.pass();
    restart(node).commit("t", numbered(4));

    assertRows("t", 1, 4);
  }

  @Test
  void topicsWithoutTablesHoldNothingUntilTheyAskForOne() {
    Node node = site.start(1);
    List<String> internal =
        List.of("_schemas", "app-counts-changelog", "connect-offsets", "mm2-configs.a.internal");
    internal.forEach(topic -> node.send(topic, numbered(1)));
    node.create("t", Map.of("table.enable", "false"));
    node.commit("t", numbered(1));

    assertThat(node.lakehouse.tables().list()).hasSize(5).allMatch(s -> s.state() == State.OFF);
    assertThat(node.wal.topics().all()).allMatch(topic -> node.hold(topic).isEmpty());
    assertThatThrownBy(() -> node.lakehouse.control().pause("t")).hasMessageContaining("no table");

    node.set("t", "table.enable", "true");
    node.set("_schemas", "table.enable", "true");
    node.run();

    assertRows("t", 1);
    assertRows("schemas", 1);
  }

  @Test
  void clashingTopicsGetDistinctTables() {
    Node node = site.start(1);
    String longest = "x".repeat(249);
    for (String topic :
        List.of("orders", "Orders", "orders.v1", "orders-v1", "orders.dlq", "-", longest)) {
      node.topic(topic);
      node.step();
    }
    node.commit(longest, BROKEN);

    assertThat(node.wal.topics().all())
        .extracting(topic -> node.status(topic.name()).table().substring("kafka.".length()))
        .containsExactly(
            "orders", "orders_2", "orders_v1", "orders_v1_2", "orders_dlq_2", "topic", longest);
    assertDeadLetters(longest, 0L);
  }

  @Test
  void describeTellsSchemaRowsAndRescues() {
    Node node = site.start(1);
    node.commit("T", "{\"n\":1,\"lines\":[{\"sku\":\"a\"}]}");
    node.commit("T", "{\"n\":\"lots\"}", BROKEN);

    TableDescription table = node.lakehouse.tables().describe("t");

    assertThat(table.status().rows()).isEqualTo(2);
    assertThat(table.deadLetterTable()).isEqualTo("kafka.t_dlq");
    assertThat(table.rescuedByPath().values()).containsExactly(1L);
    assertThat(table.contents().partitionedBy()).containsExactly("day(_kafka_timestamp)");
    assertThat(table.contents().columns())
        .extracting(column -> column.name() + " " + column.type())
        .contains("n long", "lines list<struct>", "lines[].sku string");
    assertThatThrownBy(() -> node.lakehouse.tables().describe("nothing"))
        .isInstanceOf(TableControlException.class);
  }

  @Test
  void metadataStaysBounded() throws IOException {
    Node node = site.start(1);
    node.create("t", Map.of("table.history.snapshots", "20", "table.commit.interval.ms", "0"));
    for (int n = 0; n < 130; n++) {
      node.send("t", numbered(n));
      node.step();
      node.step();
    }

    assertRows("t", IntStream.range(0, 130).toArray());
    assertThat(site.snapshots("t")).isBetween(20L, 21L);
    assertThat(site.table("t").currentSnapshot().allManifests(site.table("t").io()))
        .hasSizeLessThan(40);
    assertThat(files(".metadata.json")).hasSizeLessThanOrEqualTo(21);
    assertThat(files(".avro")).hasSizeLessThan(70);

    site.clock.advance(Duration.ofHours(73));
    node.run();

    assertThat(site.snapshots("t")).isEqualTo(1);
    node.commit("t", numbered(130));
    assertRows("t", IntStream.rangeClosed(0, 130).toArray());
  }

  @Test
  void rowsSpreadOverElevenYearsAreCommittedInOneGo() {
    Node node = site.start(1);
    long day = Duration.ofDays(1).toMillis();
    node.send(
        "t",
        0,
        IntStream.range(0, 40_000)
            .mapToObj(n -> new SimpleRecord(n % 4000 * day, numbered(n)[0].getBytes(UTF_8)))
            .toList());

    node.run();

    assertThat(site.table("t").currentSnapshot().summary())
        .containsEntry("total-records", "40000")
        .containsEntry("total-data-files", "4000");
    assertThat(site.rowsOfDay("t", 1234))
        .extracting(row -> (long) row.getField("n") % 4000)
        .hasSize(10)
        .containsOnly(1234L);
  }

  private List<Path> files(String ending) throws IOException {
    try (Stream<Path> files = Files.walk(site.directory)) {
      return files.filter(file -> file.toString().endsWith(ending)).toList();
    }
  }
}
