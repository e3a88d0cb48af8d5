package io.frazil.lakehouse;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.frazil.lakehouse.status.TableStatus.State;
import io.frazil.testkit.FaultProxy.Fault;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Two brokers share one topic through kills and failing, lost and late commits. */
class RandomFaultsTest extends SiteTest {
  private static final List<Fault> FAULTS =
      List.of(Fault.FAIL_BEFORE, Fault.FAIL_AFTER, Fault.HOLD);

  @ParameterizedTest(name = "seed {0}")
  @ValueSource(longs = {1, 2, 3})
  void everyRecordLandsOnce(long seed) {
    var random = new Random(seed);
    site.usePostgres();
    site.settings.put("compactor.range.bytes", "300");
    Node[] nodes = {site.start(1), site.start(2)};
    nodes[0].wal.topics().create("t", 2, Map.of("table.commit.interval.ms", "2000"));
    List<Double> rows = new ArrayList<>();
    List<String> broken = new ArrayList<>();

    for (int turn = 0; turn < 250; turn++) {
      int index = random.nextInt(nodes.length);
      if (nodes[index].isDead()) {
        nodes[index].close();
        nodes[index] = site.start(index + 1);
      }
      Node node = nodes[index];
      node.wal.membership().runOnce();
      int choice = random.nextInt(100);
      if (choice < 30) {
        double n = turn > 100 && random.nextBoolean() ? turn + 0.5 : turn;
        String text = n == turn ? String.valueOf(turn) : String.valueOf(n);
        node.send("t", random.nextInt(2), "{\"n\":%s,\"c%d\":1}".formatted(text, turn / 40));
        rows.add(n);
      } else if (choice < 38) {
        node.send("t", random.nextInt(2), BROKEN + turn);
        broken.add(BROKEN + turn);
      } else if (choice < 48) {
        site.catalogProxy.injectOnce(FAULTS.get(random.nextInt(3)), Site.TABLE_UPDATE);
      } else if (choice < 53) {
        site.catalogProxy.deliverHeld();
      } else if (choice < 56) {
        site.afterSnapshot(random.nextBoolean() ? "t" : "t_dlq", node::kill);
      } else if (choice < 57) {
        node.kill();
      }
      node.step();
    }
    site.catalogProxy.pass();
    site.afterSnapshot("none", () -> {});
    site.start(2).close();
    Node last = site.start(1);
    last.runUntil(() -> last.status("t").lag() == 0);
    site.catalogProxy.deliverHeld();
    last.run();

    assertThat(site.catalogProxy.failedRequests()).isNotEmpty();
    assertThat(site.column("t", "n")).containsExactlyInAnyOrderElementsOf(rows);
    assertThat(site.column("t_dlq", "_kafka_value_bytes"))
        .extracting(bytes -> UTF_8.decode((ByteBuffer) bytes).toString())
        .containsExactlyInAnyOrderElementsOf(broken);
    assertThat(last.status("t").state()).isEqualTo(State.RUNNING);
    assertThat(last.status("t").rows()).isEqualTo(rows.size());
  }
}
