package io.frazil.protocol;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.common.config.ConfigException;
import org.apache.kafka.common.security.auth.SecurityProtocol;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ProtocolConfigTest {
  @Test
  void listensOnLoopbackByDefault() {
    var loopback =
        List.of(new Listener("PLAINTEXT", SecurityProtocol.PLAINTEXT, "127.0.0.1", 9092));
    assertThat(ProtocolConfig.from(Map.of()))
        .isEqualTo(
            new ProtocolConfig(
                loopback,
                loopback,
                3,
                32 << 20,
                64 << 20,
                Duration.ofMinutes(10),
                Duration.ZERO,
                Duration.ofMillis(100)));
  }

  @Test
  void advertisesAnotherAddress() {
    var config =
        ProtocolConfig.from(
            Map.of(
                "listeners", "PLAINTEXT://:9000", "advertised.listeners", "PLAINTEXT://[::1]:7"));
    assertThat(config.listeners())
        .containsExactly(new Listener("PLAINTEXT", SecurityProtocol.PLAINTEXT, "", 9000));
    assertThat(config.advertised().get(0).host()).isEqualTo("::1");
    assertThat(config.advertised().get(0).hostAndPort()).isEqualTo("[::1]:7");
  }

  @Test
  void pairsListenersWithTheirAdvertisedAddressesByName() {
    var settings =
        new HashMap<>(
            Map.of(
                "listeners", "outside://:1, SSL://b:2",
                "listener.security.protocol.map", "OUTSIDE:SASL_SSL",
                "advertised.listeners", "OUTSIDE://a:3"));

    assertThat(ProtocolConfig.from(settings).advertised())
        .containsExactly(
            new Listener("OUTSIDE", SecurityProtocol.SASL_SSL, "a", 3),
            new Listener("SSL", SecurityProtocol.SSL, "b", 2));
    settings.put("advertised.listeners", "OUTSIDE://a:3,PLAINTEXT://a:4");
    assertThatThrownBy(() -> ProtocolConfig.from(settings))
        .hasMessageContaining("only the listeners that exist");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "localhost:9092|Give addresses",
        "PLAINTEXT://a:1,PLAINTEXT://b:2|a name of its own",
        "PLAINTEXT://a:70000|Give addresses",
        "INSIDE://a:9093|add INSIDE to listener.security.protocol.map",
        "PLAINTEXT://0.0.0.0:9092|Set advertised.listeners",
        "PLAINTEXT://[::]:9092|Set advertised.listeners",
        "PLAINTEXT://:9092|Set advertised.listeners"
      })
  void refusesListenersThatCannotWork(String listeners, String remedy) {
    assertThatThrownBy(() -> ProtocolConfig.from(Map.of("listeners", listeners)))
        .isInstanceOf(ConfigException.class)
        .hasMessageContaining(remedy);
  }
}
