package io.frazil.lakehouse;

import static io.frazil.testkit.FaultProxy.Fault.FAIL_AFTER;
import static io.frazil.testkit.FaultProxy.Fault.FAIL_BEFORE;
import static io.frazil.testkit.FaultProxy.Fault.HOLD;
import static org.assertj.core.api.Assertions.assertThat;

import io.frazil.lakehouse.progress.Progress;
import io.frazil.lakehouse.status.TableStatus.State;
import io.frazil.wal.topic.Topic;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Crashes, rivals and a catalog that fails, at the worst moments. */
class ExactlyOnceTest extends SiteTest {
  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void killedBetweenACommitAndRecordingIt(boolean firstCommit) {
    Node node = site.start(1);
    node.send("t", numbered(1));
    if (!firstCommit) {
      node.run();
    }
    site.afterSnapshot("t", node::kill);
    node.commit("t", BROKEN, "{\"n\":2}");
    assertThat(node.isDead()).isTrue();
    assertRows("t", 1, 2);
    assertDeadLetters("t");

    Node next = restart(node);
    next.commit("t", numbered(3));

    assertRows("t", 1, 2, 3);
    assertDeadLetters("t", 1L);
    assertThat(next.status("t").rows()).isEqualTo(3);
    assertThat(next.hold(next.topic("t"))).contains(4L);
  }

  @Test
  void killedWhileTheVeryFirstCommitIsLost() {
    Node node = site.start(1);
    node.send("t", numbered(1, 2));
    node.step(); // The table is made, and its range staged.
    site.catalogProxy.inject(FAIL_BEFORE, Site.TABLE_UPDATE);
    node.step();
    assertRows("t");
    site.catalogProxy.pass();

    restart(node).run();

    assertRows("t", 1, 2);
    assertThat(site.snapshots("t")).isEqualTo(1);
  }

  @Test
  void killedBetweenADeadLetterCommitAndRecordingIt() {
    Node node = site.start(1);
    site.afterSnapshot("t_dlq", node::kill);
    node.commit("t", "{\"n\":1}", BROKEN, BROKEN);
    assertThat(node.isDead()).isTrue();
    assertThat(node.hold(node.topic("t"))).contains(0L);

    Node next = restart(node);
    next.run();

    assertRows("t", 1);
    assertDeadLetters("t", 1L, 2L);
    assertThat(next.hold(next.topic("t"))).contains(3L);
  }

  @Test
  void aPausedCommitterIsRefusedAfterAnotherHasCommittedTwice() {
    site.usePostgres();
    Node paused = site.start(1);
    paused.commit("t", numbered(1));
    var reached = new AtomicReference<Progress>();
    Topic topic = paused.topic("t");
    site.beforeSnapshot(
        "t",
        () -> {
          Node rival = site.start(1);
          rival.run();
          rival.commit("t", numbered(3));
          reached.set(Progress.of(site.table("t"), topic.id()).orElseThrow());
        });

    paused.commit("t", "{\"n\":2}", BROKEN);

    assertRows("t", 1, 2, 3);
    assertDeadLetters("t", 2L);
    assertThat(Progress.of(site.table("t"), topic.id())).contains(reached.get());
    assertThat(site.snapshots("t")).isEqualTo(3);
  }

  @Test
  void aCommitThatIsAppliedAndAnswered504() {
    Node node = site.start(1);
    node.commit("t", numbered(1));
    site.catalogProxy.inject(FAIL_AFTER, Site.TABLE_UPDATE);

    node.commit("t", "{\"n\":2}", BROKEN);
    node.commit("t", numbered(3));

    assertThat(site.catalogProxy.failedRequests()).hasSize(3);
    assertRows("t", 1, 2, 3);
    assertDeadLetters("t", 2L);
    assertThat(node.status("t").state()).isEqualTo(State.RUNNING);
  }

  @Test
  void aCommitThatArrivesAfterItsRetryIsRefused() {
    Node node = site.start(1);
    node.commit("t", numbered(1));
    site.catalogProxy.injectOnce(HOLD, Site.TABLE_UPDATE);
    node.commit("t", numbered(2));

    assertThat(site.catalogProxy.deliverHeld()).containsExactly(409);
    node.commit("t", numbered(3));
    assertRows("t", 1, 2, 3);
  }

  @Test
  void aLateCommitThatEndsInsideANewerRangeStopsNothing() {
    Node node = site.start(1);
    node.commit("t", numbered(1));
    site.catalogProxy.injectOnce(HOLD, Site.TABLE_UPDATE);
    node.send("t", numbered(2));
    node.runUntil(() -> !site.catalogProxy.failedRequests().isEmpty());
    node.set("t", "table.enable", "false");
    node.step();
    node.send("t", numbered(3));
    node.set("t", "table.enable", "true");
    node.step();

    site.catalogProxy.deliverHeld();
    node.run();

    assertRows("t", 1, 2, 3);
  }

  @Test
  void aCommitThatOvertakesItsRetryCountsOnce() {
    Node node = site.start(1);
    node.commit("t", numbered(1));
    site.catalogProxy.injectOnce(HOLD, Site.TABLE_UPDATE);
    var late = new AtomicReference<List<Integer>>();
    site.beforeSnapshot("t", () -> late.set(site.catalogProxy.deliverHeld()));

    node.commit("t", "{\"n\":2}", BROKEN);

    assertThat(late.get()).containsExactly(200);
    assertRows("t", 1, 2);
    assertDeadLetters("t", 2L);
    assertThat(node.status("t").rows()).isEqualTo(2);
  }

  @Test
  void aLateCommitOwesItsOwnDeadLettersThoughItsRangeWasConvertedAgain() {
    Node node = site.start(1);
    node.create("t", Map.of("table.format", "json"));
    node.commit("t", numbered(1));
    site.catalogProxy.injectOnce(HOLD, Site.TABLE_UPDATE);
    node.send("t", "text");
    node.runUntil(() -> !site.catalogProxy.failedRequests().isEmpty());
    node.set("t", "table.format", "raw");
    site.clock.advance(Duration.ofHours(2));
    site.beforeSnapshot("t", site.catalogProxy::deliverHeld);

    node.run();

    assertThat(site.hookHasRun()).isTrue();
    assertRows("t", 1);
    assertDeadLetters("t", 1L);
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 24 * 8})
  void filesThatVanishWhileTheCatalogIsDownAreMadeAgain(int hoursDown) throws IOException {
    Node node = site.start(1);
    Topic topic = node.create("t", Map.of("retention.ms", "1"));
    node.commit("t", numbered(1));
    List<Path> committed = parquetFiles();
    site.catalogProxy.inject(FAIL_BEFORE, Site.TABLE_UPDATE);
    node.commit("t", numbered(2, 3));
    site.clock.advance(Duration.ofHours(hoursDown));
    node.wal.upkeep().applyRetention();
    List<Path> unreferenced = parquetFiles().stream().filter(f -> !committed.contains(f)).toList();
    for (Path file : unreferenced) {
      Files.delete(file);
    }
    assertThat(unreferenced).isNotEmpty();
    assertThat(node.status("t").state()).isEqualTo(State.STUCK);
    assertThat(node.status("t").reason()).contains("catalog", "kafka.t");
    assertThat(node.status("t").lag()).isEqualTo(2);
    assertThat(node.hold(topic)).contains(1L);

    site.catalogProxy.pass();
    node.run();

    assertRows("t", 1, 2, 3);
    assertThat(node.status("t").state()).isEqualTo(State.RUNNING);
  }

  @Test
  void aFileStagedWithALongColumnIsMadeAgainAfterAWidening() {
    Node node = site.start(1);
    node.create("a", Map.of("table.name", "t"));
    node.commit("a", numbered(1));
    site.beforeSnapshot(
        "t",
        () -> {
          // Another writer of the same table, with a log of its own.
          String log = site.directory.resolve("other").toString();
          site.settings.put("storage.url", "file://" + log);
          site.settings.put("metadata.url", "jdbc:sqlite:" + log + ".db");
          Node other = site.start(2);
          other.create("b", Map.of("table.name", "t"));
          other.commit("b", "{\"n\":0.5}");
        });

    node.commit("a", numbered(2));

    assertThat(site.column("t", "n")).containsExactlyInAnyOrder(1.0, 0.5, 2.0);
  }

  @Test
  void rangesStagedBeforeALaterOneWidensAreMadeAgain() {
    site.settings.put("compactor.range.bytes", "1");
    Node node = site.start(1);
    node.commit("t", numbered(1));
    node.send("t", numbered(2));
    node.send("t", "{\"n\":0.5}");

    node.run();

    assertThat(site.column("t", "n")).containsExactlyInAnyOrder(1.0, 2.0, 0.5);
  }

  @Test
  void aStuckTableHoldsUpNeitherOtherTablesNorItsOwnRowsForDeadLetters() {
    Node node = site.start(1);
    site.catalogProxy.inject(
        FAIL_BEFORE, Site.TABLE_UPDATE.and(r -> r.path().matches(".*/(stuck|t_dlq)")));
    node.send("stuck", numbered(1));
    node.commit("t", "{\"n\":1}", BROKEN);
    node.commit("t", BROKEN, "{\"n\":2}");

    assertRows("t", 1, 2);
    assertThat(node.status("stuck").state()).isEqualTo(State.STUCK);
    assertThat(node.status("t").reason()).startsWith("Dead letters are waiting");
    assertThat(node.hold(node.topic("t"))).contains(0L);

    site.catalogProxy.pass();
    node.run();

    assertRows("stuck", 1);
    assertDeadLetters("t", 1L, 2L);
    assertThat(node.lakehouse.tables().list()).allMatch(status -> status.state() == State.RUNNING);
  }

  private List<Path> parquetFiles() throws IOException {
    try (Stream<Path> files = Files.walk(site.directory)) {
      return files.filter(file -> file.toString().endsWith(".parquet")).toList();
    }
  }
}
