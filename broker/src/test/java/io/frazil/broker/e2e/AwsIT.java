package io.frazil.broker.e2e;

import static io.frazil.broker.e2e.TrinoTables.row;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.frazil.testkit.FaultProxy;
import io.frazil.testkit.FrazilProcess;
import io.frazil.testkit.aws.FakeAws;
import io.frazil.testkit.aws.Maintenance;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Brokers under the shipped IAM policies, on the stand-ins for S3 Tables and Glue. */
class AwsIT {
  private static final Duration PATIENCE = Duration.ofMinutes(3);

  private final Chaos chaos = new Chaos();

  @Test
  void killedWhileS3TablesRewritesTheirTables() throws Exception {
    try (FakeAws aws = FakeAws.withS3Tables();
        FaultProxy catalog = FaultProxy.start(aws.catalogUrl());
        FrazilProcess broker = launch(aws, catalog);
        OrderTraffic traffic = new OrderTraffic(List.of(broker), Chaos.SEED);
        OrderAudit audit = OrderAudit.onAws(traffic, aws)) {
      Maintenance service = aws.maintenance();
      for (int kill = 0; kill < Chaos.KILLS; kill++) {
        audit.awaitProgress();
        await("a compaction")
            .atMost(PATIENCE)
            .pollInSameThread()
            .until(() -> service.compact() > 0);
        assertThat(service.expireSnapshots(nextWeek())).isPositive();
        upset(aws, catalog);

        // Days pass while the broker is down, and even the files that it staged are removed.
        broker.close();
        catalog.deliverHeld();
        catalog.pass();
        service.compact();
        service.expireSnapshots(nextWeek());
        assertThat(service.removeUnreferencedFiles()).isPositive();
        broker.relaunch();
        broker.awaitReady();
      }
      audit.awaitProgress();
      audit.verify();
      assertThat(aws.refusals()).isEmpty();
    }
  }

  @Test
  void killedWhileGlueThrottles() throws Exception {
    try (FakeAws aws = FakeAws.withGlue();
        FaultProxy catalog = FaultProxy.start(aws.catalogUrl());
        FrazilProcess broker = launch(aws, catalog);
        OrderTraffic traffic = new OrderTraffic(List.of(broker), Chaos.SEED);
        OrderAudit audit = OrderAudit.onAws(traffic, aws)) {
      for (int kill = 0; kill < Chaos.KILLS; kill++) {
        audit.awaitProgress();
        upset(aws, catalog);
        chaos.killAndRestart(broker);
        catalog.deliverHeld();
        catalog.pass();
      }
      audit.awaitProgress();
      audit.verify();
      assertThat(aws.refusals()).isEmpty();
    }
  }

  @Tag("full")
  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void trinoReadsTheTables(boolean glue) throws Exception {
    try (FakeAws aws = glue ? FakeAws.withGlue() : FakeAws.withS3Tables();
        FrazilProcess broker = Deployments.launch(Deployments.onAws(aws))) {
      TrinoTables trino = TrinoTables.onAws(aws);
      Producers.JAVA.send(broker.awaitReady(), "Orders", List.of("{\"Price\":1}", "{\"Price\":"));
      trino.awaitRows("orders_dlq", 1);
      Producers.JAVA.send(broker, "Orders", List.of("{\"Price\":2.5,\"box\":{\"tags\":[\"a\"]}}"));
      trino.awaitRows("orders", 2);
      broker.close();
      if (!glue) {
        assertThat(aws.maintenance().compact()).isEqualTo(2);
        aws.maintenance().expireSnapshots(nextWeek());
        aws.maintenance().removeUnreferencedFiles();
      }

      assertThat(trino.query("SELECT price, box.tags FROM orders ORDER BY _kafka_offset"))
          .containsExactly(row(1.0, null), row(2.5, row("a")));
      assertThat(trino.column("SELECT _kafka_offset FROM orders_dlq")).containsExactly(1L);
    }
  }

  private static FrazilProcess launch(FakeAws aws, FaultProxy catalog) {
    Map<String, String> settings = Deployments.onAws(aws);
    settings.put("catalog.uri", catalog.endpoint().toString());
    return Deployments.launch(settings).awaitReady();
  }

  /** The catalog throttles the broker, and then leaves it unsure of its commits. */
  private void upset(FakeAws aws, FaultProxy catalog) {
    aws.throttle(3);
    await("throttled calls").atMost(PATIENCE).until(() -> !aws.isThrottling());
    int failed = catalog.failedRequests().size();
    chaos.makeUnreliable(catalog);
    await("failed calls")
        .atMost(PATIENCE)
        .until(() -> catalog.failedRequests().size() > failed + 2);
  }

  private static Instant nextWeek() {
    return Instant.now().plus(Duration.ofDays(7));
  }
}
