package io.frazil.broker.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import io.frazil.testkit.FrazilProcess;
import io.frazil.testkit.S3Server;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** Brokers die under load, and every acknowledged record is once in the log and once in a table. */
class KillIT {
  private static final int ENDED_BY_SIGTERM = 128 + 15;

  private final Chaos chaos = new Chaos();

  @Test
  void oneBrokerOnSqliteAndADirectory() throws Exception {
    try (FrazilProcess broker = Deployments.launch(Map.of()).awaitReady();
        OrderTraffic traffic = new OrderTraffic(List.of(broker), Chaos.SEED);
        OrderAudit audit = OrderAudit.onLocalDisk(traffic, broker)) {
      for (int kill = 0; kill < Chaos.KILLS; kill++) {
        chaos.killAndRestart(broker);
        audit.awaitProgress();
      }

      assertThat(broker.process().stop()).isIn(0, ENDED_BY_SIGTERM);
      broker.relaunch();
      broker.awaitReady();

      audit.verify();
    }
  }

  @Test
  void twoBrokersOnPostgresAndS3() throws Exception {
    Map<String, String> cluster = Deployments.onS3(S3Server.shared().endpoint());
    try (FrazilProcess first = Deployments.launch(cluster);
        FrazilProcess second = Deployments.launch(cluster)) {
      List<FrazilProcess> brokers = List.of(first.awaitReady(), second.awaitReady());
      try (OrderTraffic traffic = new OrderTraffic(brokers, Chaos.SEED);
          OrderAudit audit = OrderAudit.onS3(traffic, first)) {
        for (int kill = 0; kill < Chaos.KILLS; kill++) {
          audit.awaitProgress();
          chaos.killAndRestart(brokers.get(chaos.choose(brokers.size())));
        }

        // The survivor takes over from a broker that never returns.
        second.close();
        audit.awaitProgress();

        audit.verify();
      }
    }
  }
}
