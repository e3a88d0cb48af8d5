package io.frazil.wal.store;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.file.Path;
import java.util.Map;
import org.apache.kafka.common.config.ConfigException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class StoreConfigTest {
  private static final Path DATA = Path.of("/my data");

  @Test
  void defaultsToADirectoryUnderTheDataDirectory() {
    StoreConfig config = StoreConfig.from(Map.of(), DATA);

    assertThat(Path.of(config.url())).isEqualTo(Path.of("/my data/storage"));
    assertThat(config.isS3()).isFalse();
    assertThat(StoreConfig.from(Map.of("storage.url", "file:///my data/storage"), DATA))
        .isEqualTo(config);
  }

  @ParameterizedTest
  @CsvSource({
    "storage.url, relative/dir",
    "storage.url, file://relative/dir",
    "storage.url, file:relative",
    "storage.url, gs://bucket",
    "storage.url, s3://",
    "storage.url, s3://key:hunter2@bucket",
    "storage.url, s3://bucket?region=x",
    "storage.s3.endpoint, localhost:9000",
    "storage.s3.endpoint, http://key:hunter2@localhost:9000"
  })
  void refusesABadUrlByItsSettingsName(String name, String value) {
    assertThatThrownBy(() -> StoreConfig.from(Map.of(name, value), DATA))
        .isInstanceOf(ConfigException.class)
        .hasMessageStartingWith(name)
        .hasMessageNotContaining("hunter2");
  }
}
