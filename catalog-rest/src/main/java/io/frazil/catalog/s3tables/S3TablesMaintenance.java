package io.frazil.catalog.s3tables;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.frazil.catalog.profile.ServiceMaintenance;
import java.net.URI;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.apache.iceberg.CatalogProperties;
import org.apache.iceberg.aws.AwsProperties;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.exceptions.ForbiddenException;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.awscore.exception.AwsServiceException;
import software.amazon.awssdk.http.apache5.Apache5HttpClient;
import software.amazon.awssdk.services.s3tables.S3TablesClient;
import software.amazon.awssdk.services.s3tables.model.JobStatus;
import software.amazon.awssdk.services.s3tables.model.MaintenanceStatus;
import software.amazon.awssdk.services.s3tables.model.TableMaintenanceConfigurationValue;
import software.amazon.awssdk.services.s3tables.model.TableMaintenanceJobStatusValue;
import software.amazon.awssdk.services.s3tables.model.TableMaintenanceSettings;
import software.amazon.awssdk.services.s3tables.model.TableMaintenanceType;

/** Calls the control plane at the catalog's host, under the catalog's identity. */
public final class S3TablesMaintenance implements ServiceMaintenance, AutoCloseable {
  /** A table's next commit waits for these calls. */
  private static final Duration CALL_TIMEOUT = Duration.ofSeconds(10);

  private final Map<String, String> properties;
  private final String bucketArn;
  private @Nullable S3TablesClient client;

  /** Connects to nothing yet. */
  public S3TablesMaintenance(Map<String, String> catalogProperties) {
    properties = catalogProperties;
    bucketArn = requireNonNull(properties.get(CatalogProperties.WAREHOUSE_LOCATION));
  }

  @Override
  public void keepSnapshots(TableIdentifier table, int hours) {
    var expiry =
        TableMaintenanceConfigurationValue.builder()
            .status(MaintenanceStatus.ENABLED)
            .settings(
                TableMaintenanceSettings.fromIcebergSnapshotManagement(
                    keep -> keep.minSnapshotsToKeep(1).maxSnapshotAgeHours(hours)))
            .build();
    call(
        "PutTableMaintenanceConfiguration",
        service ->
            service.putTableMaintenanceConfiguration(
                put ->
                    put.tableBucketARN(bucketArn)
                        .namespace(table.namespace().toString())
                        .name(table.name())
                        .type(TableMaintenanceType.ICEBERG_SNAPSHOT_MANAGEMENT)
                        .value(expiry)));
  }

  @Override
  public List<Job> jobs(TableIdentifier table) {
    return call(
            "GetTableMaintenanceJobStatus",
            service ->
                service.getTableMaintenanceJobStatus(
                    get ->
                        get.tableBucketARN(bucketArn)
                            .namespace(table.namespace().toString())
                            .name(table.name())))
        .statusAsStrings()
        .entrySet()
        .stream()
        .map(job -> jobOf(job.getKey(), job.getValue()))
        .sorted(Comparator.comparing(Job::name))
        .toList();
  }

  private static Job jobOf(String name, TableMaintenanceJobStatusValue last) {
    String failure = requireNonNullElse(last.failureMessage(), "It gave no reason.");
    return new Job(name, last.statusAsString(), last.status() == JobStatus.FAILED ? failure : "");
  }

  private <T> T call(String action, Function<S3TablesClient, T> request) {
    try {
      return request.apply(client());
    } catch (AwsServiceException e) {
      if (e.statusCode() == 403) {
        throw new ForbiddenException(
            "Allow s3tables:%s on %s/table/*. The service said: %s",
            action, bucketArn, e.awsErrorDetails().errorMessage());
      }
      throw e;
    }
  }

  private synchronized S3TablesClient client() {
    if (client == null) {
      var signing = new AwsProperties(properties);
      String catalog = requireNonNull(properties.get(CatalogProperties.URI));
      client =
          S3TablesClient.builder()
              .endpointOverride(URI.create(catalog.replaceFirst("/iceberg/?$", "")))
              .region(signing.restSigningRegion())
              .credentialsProvider(signing.restCredentialsProvider())
              .httpClientBuilder(Apache5HttpClient.builder())
              .overrideConfiguration(overrides -> overrides.apiCallTimeout(CALL_TIMEOUT))
              .build();
    }
    return client;
  }

  @Override
  public synchronized void close() {
    if (client != null) {
      client.close();
    }
  }
}
