package io.frazil.catalog.aws;

import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.kafka.common.config.ConfigException;
import software.amazon.awssdk.regions.PartitionMetadata;
import software.amazon.awssdk.regions.Region;

/** A table bucket of S3 Tables, and where its ARN says that it is. */
record TableBucket(String arn, String region, String endpoint) {
  private static final Pattern ARN =
      Pattern.compile("arn:(aws[a-z-]*):s3tables:([a-z0-9-]+):\\d{12}:bucket/[a-z0-9-]{3,63}");

  static TableBucket parse(String arn) {
    Matcher parts = ARN.matcher(arn);
    if (!parts.matches()) {
      throw refusal(
          arn, "A table bucket's ARN is like arn:aws:s3tables:us-east-1:111122223333:bucket/name.");
    }
    String region = parts.group(2);
    PartitionMetadata partition = PartitionMetadata.of(Region.of(region));
    if (!partition.id().equals(parts.group(1))) {
      throw refusal(arn, "An ARN in %s starts with arn:%s:.".formatted(region, partition.id()));
    }
    return new TableBucket(
        arn, region, "https://s3tables.%s.%s".formatted(region, partition.dnsSuffix()));
  }

  private static ConfigException refusal(String arn, String remedy) {
    return new ConfigException("catalog.warehouse", arn, remedy);
  }
}
