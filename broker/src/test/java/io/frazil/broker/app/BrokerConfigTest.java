package io.frazil.broker.app;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.frazil.broker.settings.SettingSources;
import io.frazil.testkit.Checkout;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.kafka.common.config.ConfigDef;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Settings are only read here: nothing is bound or connected to. */
class BrokerConfigTest {
  @Test
  void defaultsAreLocal() {
    BrokerConfig config = BrokerConfig.from(Map.of());

    assertThat(config.protocol().listeners()).hasToString("[PLAINTEXT://127.0.0.1:9092]");
    assertThat(config.process().httpListener()).hasToString("http://127.0.0.1:8081");
    assertThat(config.storageLocation())
        .isEqualTo("file://" + Path.of("data/storage").toAbsolutePath());
    assertThat(config.catalog().uri()).isEmpty();
  }

  @Test
  void sampleFileHoldsOnlyDefaults() {
    Path sample = Checkout.root().resolve("config/frazil.properties");
    Map<String, ConfigDef.ConfigKey> keys = BrokerConfig.definition().configKeys();

    assertThat(
            SettingSources.merge(
                BrokerConfig.definition(), Optional.of(sample), Map.of(), List.of()))
        .isNotEmpty()
        .allSatisfy(
            (key, value) ->
                assertThat(
                        ConfigDef.convertToString(keys.get(key).defaultValue, keys.get(key).type))
                    .isEqualTo(value));
  }

  @ParameterizedTest
  @CsvSource({
    "listeners, PLAINTEXT://0.0.0.0:9092",
    "listeners, PLAINTEXT://:9092",
    "listeners, PLAINTEXT://[::]:9092",
    "http.listener, http://0.0.0.0:8081",
    "http.listener, http://[::]:8081"
  })
  void listensBeyondLoopbackOnlyWhenAllowed(String key, String address) {
    String advertised = "PLAINTEXT://127.0.0.1:9092";

    assertThatThrownBy(
            () -> BrokerConfig.from(Map.of(key, address, "advertised.listeners", advertised)))
        .hasMessageContainingAll(key, "allow.anonymous=true");
    var allowed =
        Map.of(key, address, "advertised.listeners", advertised, "allow.anonymous", "true");
    assertThat(BrokerConfig.from(allowed).process().allowAnonymous()).isTrue();
  }

  @ParameterizedTest
  @CsvSource({
    "http.listener, 8081",
    "http.listener, https://127.0.0.1:8081",
    "http.listener, http://127.0.0.1:70000",
    "allow.anonymous, yes",
    "log.level, loud",
    "num.partitions, 0",
    "log.retention.ms, soon",
    "table.format, xml",
    "storage.url, /var/data"
  })
  void refusesBadValuesByName(String key, String value) {
    assertThatThrownBy(() -> BrokerConfig.from(Map.of(key, value))).hasMessageContaining(key);
  }

  @Test
  void warehouseKeepsOddCharactersOfTheDataDirectory() {
    BrokerConfig config = BrokerConfig.from(Map.of("data.dir", "/my data/100%#1"));

    assertThat(config.catalog().properties())
        .containsEntry("warehouse", "file:///my data/100%#1/storage/tables");
  }

  @Test
  void showsNoSecret() {
    var settings =
        Map.of(
            "metadata.url", "jdbc:postgresql://127.0.0.1/db?password=hunter2",
            "catalog.uri", "http://127.0.0.1:1",
            "catalog.credential", "me:hunter2");

    assertThat(BrokerConfig.from(settings).toString()).doesNotContain("hunter2");
  }
}
