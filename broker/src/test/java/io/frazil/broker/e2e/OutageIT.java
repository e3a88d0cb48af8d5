package io.frazil.broker.e2e;

import static org.awaitility.Awaitility.await;

import io.frazil.testkit.FaultProxy;
import io.frazil.testkit.FaultProxy.Fault;
import io.frazil.testkit.FrazilProcess;
import io.frazil.testkit.S3Server;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/**
 * The store or the catalog is down or lies, the broker is killed meanwhile, and nothing is lost.
 */
class OutageIT {
  private static final Duration PATIENCE = Duration.ofMinutes(3);

  private final Chaos chaos = new Chaos();

  @Test
  void theStoreFails() throws Exception {
    try (FaultProxy store = FaultProxy.start(S3Server.shared().endpoint());
        FrazilProcess broker = Deployments.launch(Deployments.onS3(store.endpoint())).awaitReady();
        OrderTraffic traffic = new OrderTraffic(List.of(broker), Chaos.SEED);
        OrderAudit audit = OrderAudit.onS3(traffic, broker)) {
      audit.awaitProgress();
      store.down();
      awaitFailures(store, 20);
      store.pass();
      audit.awaitProgress();

      // More in a row than the S3 client retries, so that the broker itself sees the error.
      store.inject(Fault.FAIL_AFTER, Chaos::isWrite);
      awaitFailures(store, 20);

      killWhileUnreliable(broker, store, audit);
      audit.verify();
    }
  }

  @Test
  void anOutsideCatalogFails() throws Exception {
    try (FrazilProcess catalogServer = Deployments.launch(Map.of());
        FaultProxy catalog = FaultProxy.start(catalogServer.catalogUrl());
        FrazilProcess broker =
            Deployments.launch(Map.of("catalog.uri", catalog.endpoint().toString()))) {
      catalog.down();
      try (OrderTraffic traffic = new OrderTraffic(List.of(broker.awaitReady()), Chaos.SEED);
          OrderAudit audit = OrderAudit.onLocalDisk(traffic, catalogServer.awaitReady())) {
        awaitFailures(catalog, 1);
        await("producers to go on without a catalog")
            .atMost(PATIENCE)
            .until(() -> traffic.acknowledgedCount() > 500);

        // The namespace, the table and its first commits are each made but not confirmed.
        catalog.inject(Fault.FAIL_AFTER, Chaos::isWrite);
        audit.awaitProgress();
        catalog.down();
        awaitFailures(catalog, 2);

        killWhileUnreliable(broker, catalog, audit);
        audit.verify();
      }
    }
  }

  private void killWhileUnreliable(FrazilProcess broker, FaultProxy proxy, OrderAudit audit)
      throws InterruptedException {
    for (int kill = 0; kill < Chaos.KILLS; kill++) {
      chaos.makeUnreliable(proxy);
      awaitFailures(proxy, 3);
      chaos.killAndRestart(broker);
      proxy.deliverHeld();
      proxy.pass();
      audit.awaitProgress();
    }
    proxy.deliverHeld();
  }

  private static void awaitFailures(FaultProxy proxy, int more) {
    int target = proxy.failedRequests().size() + more;
    await("failed requests").atMost(PATIENCE).until(() -> proxy.failedRequests().size() >= target);
  }
}
