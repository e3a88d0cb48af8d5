package io.frazil.catalog.files;

import java.util.HashMap;
import java.util.Map;
import org.apache.iceberg.aws.AwsClientProperties;
import org.apache.iceberg.aws.HttpClientProperties;
import org.apache.iceberg.aws.s3.S3FileIOAwsClientFactory;
import org.apache.iceberg.aws.s3.S3FileIOProperties;
import software.amazon.awssdk.core.checksums.RequestChecksumCalculation;
import software.amazon.awssdk.core.checksums.ResponseChecksumValidation;
import software.amazon.awssdk.services.s3.LegacyMd5Plugin;
import software.amazon.awssdk.services.s3.S3AsyncClient;
import software.amazon.awssdk.services.s3.S3Client;
import software.amazon.awssdk.services.s3.S3ClientBuilder;

/**
 * Makes the S3 clients for table files from Iceberg's properties, none of which chooses the
 * checksums. Iceberg's default factory would also need the Glue, DynamoDB and KMS clients.
 */
public final class TableS3Clients implements S3FileIOAwsClientFactory {
  private static final long serialVersionUID = 1;

  private final HashMap<String, String> properties = new HashMap<>();

  @Override
  public void initialize(Map<String, String> catalogProperties) {
    // After SlowDown, Iceberg's own waits would hold a converter for half a minute or more.
    properties.put(S3FileIOProperties.S3_RETRY_MIN_WAIT_MS, "250");
    properties.put(S3FileIOProperties.S3_RETRY_MAX_WAIT_MS, "4000");
    properties.putAll(catalogProperties);
  }

  @Override
  public S3Client s3() {
    var s3 = new S3FileIOProperties(properties);
    var aws = new AwsClientProperties(properties);
    S3ClientBuilder builder =
        S3Client.builder()
            .applyMutation(aws::applyClientRegionConfiguration)
            .applyMutation(new HttpClientProperties(properties)::applyHttpClientConfigurations)
            .applyMutation(s3::applyEndpointConfigurations)
            .applyMutation(s3::applyServiceConfigurations)
            .applyMutation(client -> s3.applyCredentialConfigurations(aws, client))
            .applyMutation(s3::applySignerConfiguration)
            .applyMutation(s3::applyS3AccessGrantsConfigurations)
            .applyMutation(s3::applyUserAgentConfigurations)
            .applyMutation(s3::applyRetryConfigurations);
    if (s3.endpoint() == null) {
      return builder.build();
    }
    // As for the log: many compatible stores refuse CRC32.
    return builder
        .requestChecksumCalculation(RequestChecksumCalculation.WHEN_REQUIRED)
        .responseChecksumValidation(ResponseChecksumValidation.WHEN_REQUIRED)
        .addPlugin(LegacyMd5Plugin.create())
        .build();
  }

  @Override
  public S3AsyncClient s3Async() {
    throw new UnsupportedOperationException(
        "Frazil has no asynchronous S3 client. Remove catalog.s3.analytics-accelerator.enabled.");
  }
}
