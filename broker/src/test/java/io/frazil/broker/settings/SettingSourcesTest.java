package io.frazil.broker.settings;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.frazil.broker.app.BrokerConfig;
import java.io.IOException;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.kafka.common.config.ConfigDef;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SettingSourcesTest {
  private static final ConfigDef KNOWN = BrokerConfig.definition();

  @TempDir Path directory;

  @Test
  void laterSourcesWin() throws IOException {
    Path file = Files.writeString(file(), "data.dir=a\nbroker.rack=a\nlog.level=warn\n");
    var environment = Map.of("FRAZIL_DATA_DIR", "b", "FRAZIL_BROKER_RACK", "b", "PATH", "/bin");

    assertThat(SettingSources.merge(KNOWN, Optional.of(file), environment, List.of("data.dir=c=d")))
        .isEqualTo(Map.of("data.dir", "c=d", "broker.rack", "b", "log.level", "warn"));
  }

  @Test
  void emptyValueRestoresTheDefault() {
    var environment = Map.of("FRAZIL_BROKER_RACK", "a");

    assertThat(SettingSources.merge(KNOWN, Optional.empty(), environment, List.of("broker.rack=")))
        .isEmpty();
  }

  @ParameterizedTest
  @ValueSource(strings = {"UTF-8", "UTF-16LE", "UTF-16BE"})
  void readsFilesAsEditorsSaveThem(String charset) throws IOException {
    String text = "\ufeffbroker.rack = zürich \t\r\n\r\n# note\r\n  allow.anonymous=true ";
    Files.writeString(file(), text, Charset.forName(charset));

    assertThat(fromFile()).isEqualTo(Map.of("broker.rack", "zürich", "allow.anonymous", "true"));
  }

  @Test
  void saysWhatIsWrongWithAFile() throws IOException {
    assertThatThrownBy(this::fromFile).hasMessageContainingAll("f.properties", "does not exist");

    Files.writeString(file(), "broker.rack=zürich", ISO_8859_1);
    assertThatThrownBy(this::fromFile).hasMessageContaining("Save it as UTF-8");

    Files.writeString(file(), "data.dir=C:\\users");
    assertThatThrownBy(this::fromFile).hasMessageContaining("backslash");

    Files.write(file(), new byte[2 << 20]);
    assertThatThrownBy(this::fromFile).hasMessageContaining("too large");
  }

  @Test
  void namesTheNearestKeyOrVariable() {
    assertThatThrownBy(
            () -> SettingSources.merge(KNOWN, Optional.empty(), Map.of(), List.of("datadir=x")))
        .hasMessage("Unknown setting 'datadir'. Did you mean 'data.dir'?");
    assertThatThrownBy(() -> fromEnvironment(Map.of("FRAZIL_STORAGE_URI", "x")))
        .hasMessage("Unknown setting 'FRAZIL_STORAGE_URI'. Did you mean 'FRAZIL_STORAGE_URL'?");
  }

  @Test
  void spellsCatalogVariablesAsIcebergDoes() {
    assertThat(fromEnvironment(Map.of("FRAZIL_CATALOG_S3_ACCESS__KEY__ID", "x")))
        .isEqualTo(Map.of("catalog.s3.access-key-id", "x"));
  }

  @Test
  void ignoresWhatKubernetesInjects() {
    var environment =
        Map.of(
            "FRAZIL_PORT", "tcp://127.0.0.1:9092",
            "FRAZIL_PORT_9092_TCP", "tcp://127.0.0.1:9092",
            "FRAZIL_PORT_9092_TCP_ADDR", "127.0.0.1",
            "FRAZIL_SERVICE_HOST", "127.0.0.1",
            "FRAZIL_SERVICE_PORT", "9092",
            "FRAZIL_SERVICE_PORT_KAFKA", "9092",
            "FRAZIL_CATALOG_SERVICE_HOST", "127.0.0.1",
            "FRAZIL_POSTGRES_PORT", "tcp://127.0.0.1:5432",
            "FRAZIL_URL", "http://127.0.0.1:8081");

    assertThat(fromEnvironment(environment)).isEmpty();
  }

  private Path file() {
    return directory.resolve("f.properties");
  }

  private Map<String, String> fromFile() {
    return SettingSources.merge(KNOWN, Optional.of(file()), Map.of(), List.of());
  }

  private static Map<String, String> fromEnvironment(Map<String, String> environment) {
    return SettingSources.merge(KNOWN, Optional.empty(), environment, List.of());
  }
}
