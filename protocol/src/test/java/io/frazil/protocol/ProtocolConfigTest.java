package io.frazil.protocol;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.time.Duration;
import java.util.Map;
import org.apache.kafka.common.config.ConfigException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ProtocolConfigTest {
  @Test
  void listensOnLoopbackByDefault() {
    var loopback = new Listener("127.0.0.1", 9092);
    assertThat(ProtocolConfig.from(Map.of()))
        .isEqualTo(
            new ProtocolConfig(loopback, loopback, 3, 32 << 20, 64 << 20, Duration.ofMinutes(10)));
  }

  @Test
  void advertisesAnotherAddress() {
    var config =
        ProtocolConfig.from(
            Map.of(
                "listeners", "PLAINTEXT://:9000", "advertised.listeners", "PLAINTEXT://[::1]:7"));
    assertThat(config.listener()).isEqualTo(new Listener("", 9000));
    assertThat(config.advertised().host()).isEqualTo("::1");
    assertThat(config.advertised().hostAndPort()).isEqualTo("[::1]:7");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "localhost:9092|Give one address",
        "PLAINTEXT://a:1,PLAINTEXT://b:2|Give one address",
        "PLAINTEXT://a:70000|Give one address",
        "SSL://a:9093|Only PLAINTEXT",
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
