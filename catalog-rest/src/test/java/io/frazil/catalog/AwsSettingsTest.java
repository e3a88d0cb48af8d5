package io.frazil.catalog;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.frazil.catalog.profile.Profile;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import org.apache.kafka.common.config.ConfigException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Derived endpoints are only compared here. Nothing connects to them. */
class AwsSettingsTest {
  private static final String ARN = "arn:aws:s3tables:eu-west-1:111122223333:bucket/lake";
  private static final String GLUE = "https://glue.eu-west-1.amazonaws.com/iceberg";

  @ParameterizedTest
  @CsvSource({
    "aws, eu-west-1, https://s3tables.eu-west-1.amazonaws.com/iceberg",
    "aws, eu-north-9, https://s3tables.eu-north-9.amazonaws.com/iceberg",
    "aws-cn, cn-north-1, https://s3tables.cn-north-1.amazonaws.com.cn/iceberg",
    "aws-us-gov, us-gov-west-1, https://s3tables.us-gov-west-1.amazonaws.com/iceberg"
  })
  void theArnIsAllThatS3TablesNeeds(String partition, String region, String endpoint) {
    String arn = "arn:%s:s3tables:%s:111122223333:bucket/lake".formatted(partition, region);

    CatalogConfig config = from(Map.of("catalog.warehouse", arn));

    assertThat(config.profile()).isEqualTo(Profile.S3_TABLES);
    assertThat(config.uri()).contains(endpoint);
    assertThat(config.location()).isEmpty();
    assertThat(config.properties())
        .containsEntry("rest.signing-region", region)
        .containsEntry("client.region", region)
        .as("table files are at Amazon, wherever the log is")
        .doesNotContainKey("s3.endpoint");
  }

  @ParameterizedTest
  @CsvSource({
    GLUE + ", eu-west-1",
    "https://glue-fips.us-gov-west-1.amazonaws.com/iceberg, us-gov-west-1",
    "https://glue.cn-north-1.amazonaws.com.cn/iceberg, cn-north-1",
    "https://vpce-0abc-12de.glue.us-east-2.vpce.amazonaws.com/iceberg, us-east-2"
  })
  void glueIsKnownByItsHost(String uri, String region) {
    CatalogConfig config = from(Map.of("catalog.uri", uri));

    assertThat(config.profile()).isEqualTo(Profile.GLUE);
    assertThat(config.location()).contains("s3://log/frazil/tables");
    assertThat(config.properties())
        .containsEntry("rest.signing-name", "glue")
        .containsEntry("rest.signing-region", region);
  }

  @Test
  void aTableBucketBehindGlueKeepsItsRules() {
    CatalogConfig config =
        from(Map.of("catalog.uri", GLUE, "catalog.warehouse", "111122223333:s3tablescatalog/lake"));

    assertThat(config.profile()).isEqualTo(Profile.S3_TABLES_THROUGH_GLUE);
    assertThat(config.location()).isEmpty();
    assertThat(config.properties()).containsEntry("s3.delete-enabled", "false");
  }

  @Test
  void aLookalikeHostIsSentNoSignature() {
    CatalogConfig config = from(Map.of("catalog.uri", "https://glue.eu-west-1.amazonaws.com.test"));

    assertThat(config.profile()).isEqualTo(Profile.REST);
    assertThat(config.properties()).doesNotContainKey("rest.auth.type");
  }

  @ParameterizedTest
  @CsvSource({
    "catalog.warehouse, arn:aws:s3:::lake, A table bucket's ARN is like",
    "catalog.warehouse, " + ARN + "/table/1, A table bucket's ARN is like",
    "catalog.warehouse, arn:aws:s3tables:cn-north-1:111122223333:bucket/lake, arn:aws-cn:",
    "catalog.role.arn, writer, A role's ARN is like",
    "catalog.role.external.id, x, without catalog.role.arn",
    "catalog.location, s3://mine, places its tables itself",
    "catalog.table-default.gc.enabled, false, from expiring any snapshot",
    "catalog.table-override.history.expire.min-snapshots-to-keep, 5, from expiring any snapshot"
  })
  void refusesWhatS3TablesCannotDo(String key, String value, String remedy) {
    var settings = new HashMap<>(Map.of("catalog.warehouse", ARN));
    settings.put(key, value);

    assertThatThrownBy(() -> from(settings))
        .isInstanceOf(ConfigException.class)
        .hasMessageContainingAll(key, remedy);
  }

  @Test
  void glueNeedsTablesOnS3() {
    assertThatThrownBy(
            () -> CatalogConfig.from(Map.of("catalog.uri", GLUE), "file:///d", Optional.empty()))
        .hasMessageContaining("Set catalog.location=s3://");
  }

  private static CatalogConfig from(Map<String, String> settings) {
    return CatalogConfig.from(settings, "s3://log/frazil", Optional.of("http://127.0.0.1:1"));
  }
}
