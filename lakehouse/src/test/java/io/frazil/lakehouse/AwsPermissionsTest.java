package io.frazil.lakehouse;

import static org.assertj.core.api.Assertions.assertThat;

import io.frazil.lakehouse.status.TableStatus.State;
import io.frazil.testkit.aws.FakeAws;
import io.frazil.testkit.aws.Policy;
import io.frazil.wal.WalConfig;
import io.frazil.wal.store.ObjectStore;
import io.frazil.wal.store.ObjectStores;
import io.frazil.wal.store.ObjectUpload;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class AwsPermissionsTest extends AwsSiteTest {
  private static final Set<String> TABLE_ACTIONS =
      Set.of(
          "s3tables:CreateTable",
          "s3tables:GetTableMetadataLocation",
          "s3tables:UpdateTableMetadataLocation",
          "s3tables:GetTableData",
          "s3tables:PutTableData");

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void theShippedPolicyAllowsEveryCallAndNothingMore(boolean glue) {
    Node node = startOn(glue ? FakeAws.withGlue() : FakeAws.withS3Tables());

    assertTablesEvolve(node);
    tidyTheLog(node);

    assertThat(aws.refusals()).isEmpty();
    assertThat(aws.shippedPolicy().grants())
        .allSatisfy(
            grant -> assertThat(aws.iam().allowedCalls()).as("%s", grant).anyMatch(grant::covers));
  }

  @Test
  void tableActionsAloneAreEnoughOnceTheNamespaceExists() {
    Node node = startOn(FakeAws.withS3Tables());
    Policy shipped = aws.shippedPolicy();
    aws.iam().attach(shipped.keeping(a -> a.startsWith("s3:") || TABLE_ACTIONS.contains(a)));

    node.commit("early", numbered(1));
    assertThat(node.status("early").state()).isEqualTo(State.STUCK);
    assertThat(node.status("early").reason())
        .contains("The namespace kafka does not exist", "s3tables:CreateNamespace");

    aws.createNamespace("kafka");
    assertTablesEvolve(node);
    assertThat(column("kafka.early", "n")).containsExactly(1L);
    assertThat(node.status("orders").state()).isEqualTo(State.RUNNING);
    assertThat(node.status("orders").upkeep().warnings())
        .anyMatch(w -> w.matches(".*kafka.orders\\. Allow s3tables:PutTableMaintenanceConf.*"));

    aws.iam().attach(shipped);
    awaitReview(node);
    assertThat(node.status("orders").upkeep().warnings()).isEmpty();
    assertThat(aws.maintenance().historyHours("kafka.orders_dlq")).isLessThanOrEqualTo(72);
  }

  @Test
  void glueNeedsNoDatabaseActionOnceTheDatabaseExists() {
    Node node = startOn(FakeAws.withGlue());
    aws.iam().attach(aws.shippedPolicy().without("glue:CreateDatabase"));
    aws.createNamespace("kafka");

    assertTablesEvolve(node);
  }

  /** Merges, sweeps and deletes, and gives up an upload as a merge that fails does. */
  private void tidyTheLog(Node node) {
    for (int round = 0; round < 3; round++) {
      site.clock.advance(Duration.ofHours(2));
      node.step();
      node.step();
      node.wal.upkeep().merge();
      node.wal.upkeep().cleanUp();
    }
    try (ObjectStore store =
            ObjectStores.open(WalConfig.from(site.settings, site.directory).store());
        ObjectUpload upload = store.upload("segment")) {
      upload.write(ByteBuffer.allocate(9 << 20));
    }
  }
}
