package io.frazil.broker.app;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.HashMap;
import java.util.Map;
import org.apache.kafka.common.config.ConfigException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Settings are only read here: nothing is bound or connected to. */
class ExposureTest {
  private static final String JWT =
      "sasl.oauthbearer.expected.issuer=i sasl.oauthbearer.expected.audience=a sasl.oauthbearer.jwks.endpoint.url=";

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "listeners=SSL://127.0.0.1:0 | Set ssl.keystore.location",
        "listeners=A://:0 listener.security.protocol.map=A:SSL ssl.keystore.location=k | ssl.client.auth=required",
        "listeners=A://:0 listener.security.protocol.map=A:SSL ssl.keystore.location=k ssl.truststore.location=t ssl.client.auth=requested | asks nobody to sign in",
        "listeners=A://:0 listener.security.protocol.map=A:SASL_PLAINTEXT | allow.cleartext.secrets=true",
        "http.listener=http://0.0.0.0:0 | allow.cleartext.secrets=true",
        "sasl.enabled.mechanisms=OAUTHBEARER | needs sasl.oauthbearer.jwks.endpoint.url",
        "sasl.enabled.mechanisms=GSSAPI | sasl.enabled.mechanisms",
        "sasl.oauthbearer.jwks.endpoint.url=file:///keys | sasl.oauthbearer.expected.audience",
        JWT + "ftp://127.0.0.1/keys | Give https://",
        JWT + "http://0.0.0.0/keys | could sign in as anyone",
        "admin.password=short | 8 to 1024 characters",
        "admin.password=long-enough admin.user=ANONYMOUS | admin.user"
      })
  void refusesWithTheRemedy(String settings, String remedy) {
    assertThatThrownBy(() -> exposure(settings))
        .isInstanceOf(ConfigException.class)
        .hasMessageContaining(remedy);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "listeners=PLAINTEXT://127.0.0.1:0 | true | true",
        "listeners=PLAINTEXT://127.0.0.1:0,SASL_PLAINTEXT://127.0.0.1:0 | false | true",
        "listeners=SASL_PLAINTEXT://127.0.0.1:0 allow.anonymous=true | true | true",
        "listeners=A://:0 listener.security.protocol.map=A:SASL_PLAINTEXT sasl.enabled.mechanisms=SCRAM-SHA-512 | false | true",
        "listeners=A://:0 listener.security.protocol.map=A:SSL ssl.keystore.location=k ssl.truststore.location=t ssl.client.auth=required | false | true",
        "http.listener=https://0.0.0.0:0 ssl.keystore.location=k | false | true",
        "http.listener=http://0.0.0.0:0 allow.cleartext.secrets=true | false | true",
        "http.listener=http://0.0.0.0:0 allow.anonymous=true | true | false"
      })
  void decidesWhatHttpAdmits(String settings, boolean anonymous, boolean secrets) {
    assertThat(exposure(settings).httpAdmitsAnonymous()).isEqualTo(anonymous);
    assertThat(exposure(settings).httpTakesSecrets()).isEqualTo(secrets);
  }

  @Test
  void showsNoSecret() {
    var settings =
        Map.of("admin.password", "hunter2-hunter2", "ssl.keystore.certificate.chain", "hunter2");

    assertThat(BrokerConfig.from(settings).toString()).doesNotContain("hunter2");
  }

  private static Exposure exposure(String assignments) {
    var settings = new HashMap<String, String>();
    for (String assignment : assignments.split(" ", -1)) {
      String[] keyAndValue = assignment.split("=", 2);
      settings.put(keyAndValue[0], keyAndValue[1]);
    }
    if (assignments.startsWith("listeners=A:")) {
      settings.put("advertised.listeners", "A://127.0.0.1:0");
    }
    return BrokerConfig.from(settings).exposure();
  }
}
