package io.frazil.catalog;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.Test;

class CatalogConfigTest {
  @Test
  void builtInWarehouseIsBesideTheLog() {
    assertThat(from(Map.of("data.dir", "x")).properties())
        .isEqualTo(Map.of("warehouse", "file:///data/tables"));
  }

  @Test
  void passesSettingsToIcebergAndShowsNoValues() {
    var config = from(Map.of("catalog.uri", "https://c.test/api", "catalog.credential", "id:pw"));

    assertThat(config.properties())
        .isEqualTo(Map.of("uri", "https://c.test/api", "credential", "id:pw"));
    assertThat(config.toString()).doesNotContain("id:pw");
  }

  @Test
  void misspeltUriDoesNotFallBackToTheBuiltInCatalog() {
    assertThatThrownBy(() -> from(Map.of("catalog.url", "https://c.test")))
        .hasMessageContainingAll("catalog.url", "Set catalog.uri");
  }

  @Test
  void refusesPasswordInTheUriWithoutRepeatingIt() {
    assertThatThrownBy(() -> from(Map.of("catalog.uri", "https://me:hunter2@c.test")))
        .hasMessageContaining("catalog.uri")
        .hasMessageNotContaining("hunter2");
  }

  private static CatalogConfig from(Map<String, String> settings) {
    return CatalogConfig.from(settings, "file:///data/", Optional.empty());
  }
}
