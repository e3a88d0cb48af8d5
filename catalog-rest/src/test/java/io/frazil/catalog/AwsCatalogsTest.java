package io.frazil.catalog;

import static io.frazil.catalog.Fixtures.ORDERS;
import static io.frazil.catalog.Fixtures.SCHEMA;
import static io.frazil.catalog.Fixtures.liveFiles;
import static io.frazil.catalog.Fixtures.writeFile;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.frazil.catalog.files.StoredFiles;
import io.frazil.testkit.aws.FakeAws;
import io.frazil.testkit.aws.Policy;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Table;
import org.apache.iceberg.aws.s3.S3FileIO;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.rest.RESTCatalog;
import org.apache.iceberg.types.Types;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.sqlite.SQLiteDataSource;
import software.amazon.awssdk.auth.credentials.WebIdentityTokenFileCredentialsProvider;
import software.amazon.awssdk.services.s3.model.S3Exception;

/** The client against the stand-ins for S3 Tables and Glue. */
class AwsCatalogsTest {
  private static final String STS_ENDPOINT = "aws.endpointUrlSts";
  private static final Policy NOTHING = new Policy(Set.of());

  private FakeAws aws;
  private Catalogs catalogs;

  @AfterEach
  void stop() {
    if (catalogs != null) {
      catalogs.close();
    }
    aws.close();
    System.clearProperty(STS_ENDPOINT);
  }

  @Test
  void oneAssumedRoleServesCatalogFilesAndMaintenance() throws IOException {
    start(FakeAws.withS3Tables());
    aws.iam().attach(NOTHING);
    String role = aws.iam().newRole("ours", aws.shippedPolicy(), Duration.ofHours(1));
    TableCatalog catalog =
        connect(Map.of("catalog.role.arn", role, "catalog.role.external.id", "ours"));

    assertAppends(createOrders(catalog));
    catalog.maintenance().orElseThrow().keepSnapshots(ORDERS, 7);

    assertThat(aws.maintenance().historyHours("kafka.orders")).isEqualTo(7);
    assertThat(aws.iam().sessionCount()).isEqualTo(1);
    assertThat(aws.refusals()).isEmpty();
  }

  @Test
  void renewsASessionThatIsAboutToExpire() {
    start(FakeAws.withS3Tables());
    String role = aws.iam().newRole("", aws.shippedPolicy(), Duration.ofSeconds(30));
    TableCatalog catalog = connect(Map.of("catalog.role.arn", role));
    createOrders(catalog);
    int sessions = aws.iam().sessionCount();

    assertThat(catalog.find(ORDERS)).isPresent();

    assertThat(aws.iam().sessionCount()).isGreaterThan(sessions);
  }

  @Test
  void doesNotFallBackWhenTheRoleIsRefused() {
    start(FakeAws.withS3Tables());
    String role = aws.iam().newRole("ours", aws.shippedPolicy(), Duration.ofHours(1));
    TableCatalog catalog = connect(Map.of("catalog.role.arn", role));

    assertThatThrownBy(() -> catalog.find(ORDERS)).hasMessageContaining("sts:AssumeRole");
  }

  /** The default chain skips this link without a word if STS's client is missing. */
  @Test
  void hasWhatIrsaNeeds(@TempDir Path directory) throws IOException {
    start(FakeAws.withS3Tables());
    try (var irsa =
        WebIdentityTokenFileCredentialsProvider.builder()
            .roleArn(aws.iam().newRole("", NOTHING, Duration.ofHours(1)))
            .webIdentityTokenFile(Files.writeString(directory.resolve("token"), "jwt"))
            .build()) {
      assertThat(irsa.resolveCredentials().accessKeyId()).startsWith("ASIA");
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void ridesOutThrottlingAndNamesItWhenItLasts(boolean glue) throws IOException {
    start(glue ? FakeAws.withGlue() : FakeAws.withS3Tables());
    TableCatalog catalog = connect(Map.of());
    Table table = createOrders(catalog);

    aws.throttle(2);
    assertAppends(table);

    aws.throttle(1000);
    assertThatThrownBy(() -> catalog.find(ORDERS))
        .hasMessageContaining("throttled by " + (glue ? "Glue" : "S3 Tables"));
  }

  @Test
  void tellsAMissingFileFromAMissingPermission() throws IOException {
    start(FakeAws.withS3Tables());
    Table table = createOrders(connect(Map.of()));
    String written = writeFile(table).location();

    assertThat(StoredFiles.exists(table, written)).isTrue();
    assertThat(StoredFiles.exists(table, written + ".gone")).isFalse();

    aws.iam().attach(aws.shippedPolicy().without("s3tables:GetTableData"));
    assertThatThrownBy(() -> StoredFiles.exists(table, written)).isInstanceOf(S3Exception.class);
  }

  @Test
  void leavesDeletingToS3Tables() throws IOException {
    start(FakeAws.withS3Tables());
    Table table = createOrders(connect(Map.of()));

    table.io().deleteFile(writeFile(table).location());

    assertThat(aws.refusals()).isEmpty();
  }

  @Test
  void vendedCredentialsComeBeforeOurOwn() throws IOException {
    start(FakeAws.withGlue());
    aws.iam().attach(aws.shippedPolicy().keeping(action -> action.startsWith("glue:")));
    aws.vendCredentials();

    assertAppends(createOrders(connect(Map.of())));

    assertThat(aws.refusals()).isEmpty();
  }

  @Test
  void theStandInRefusesWhatS3TablesDoes() throws IOException {
    start(FakeAws.withS3Tables());
    Table table = createOrders(connect(Map.of()));
    TableIdentifier other = TableIdentifier.of("kafka", "other");
    try (var client = new RESTCatalog();
        var files = new S3FileIO()) {
      var properties = new HashMap<>(aws.readerProperties());
      properties.put("io-impl", table.io().getClass().getName());
      client.initialize("plain", properties);
      files.initialize(client.loadTable(ORDERS).io().properties());
      String file = writeFile(table).location();

      assertRefused(() -> client.newCreateTableTransaction(other, SCHEMA), "Stage-create");
      assertRefused(
          () -> client.buildTable(other, SCHEMA).withLocation("s3://b").create(), "location");
      assertRefused(() -> client.createTable(TableIdentifier.of("kafka", "A-b"), SCHEMA), "name");
      assertRefused(() -> client.createNamespace(Namespace.of("aws_logs")), "name");
      assertRefused(() -> client.dropTable(ORDERS, false), "purge");
      assertRefused(() -> files.deleteFile(file), "405");
      assertRefused(() -> files.listPrefix(table.location() + "/").forEach(each -> {}), "405");
      assertRefused(
          () ->
              table
                  .updateSchema()
                  .allowIncompatibleChanges()
                  .addRequiredColumn("must", Types.LongType.get())
                  .commit(),
          "metadata is not valid");
    }
    catalogs.close();
    assertRefused(
        () -> connect(Map.of("catalog.rest.signing-region", "eu-west-1")).find(ORDERS),
        "signature");
  }

  private static void assertRefused(Runnable call, String reason) {
    assertThatThrownBy(call::run).hasMessageContaining(reason);
  }

  private void assertAppends(Table table) throws IOException {
    DataFile file = writeFile(table);
    table.newAppend().appendFile(file).commit();
    assertThat(liveFiles(aws.table("kafka.orders"))).containsExactly(file.location());
  }

  private static Table createOrders(TableCatalog catalog) {
    return catalog.create(ORDERS, PartitionSpec.builderFor(SCHEMA).build(), Map.of());
  }

  private void start(FakeAws started) {
    aws = started;
    System.setProperty(STS_ENDPOINT, aws.stsEndpoint().toString());
  }

  private TableCatalog connect(Map<String, String> more) {
    Map<String, String> settings = aws.brokerSettings();
    settings.putAll(more);
    var config = CatalogConfig.from(settings, settings.get("storage.url"), Optional.empty());
    catalogs = Catalogs.open(config, new SQLiteDataSource());
    return catalogs.tables();
  }
}
