package io.frazil.broker.check;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Map;
import org.junit.jupiter.api.Test;

class RedactionTest {
  @Test
  void hidesSecretsThatAServerRepeatsAndNothingElse() {
    var redaction =
        new Redaction(
            Map.of(
                "metadata.url", "jdbc:postgresql://db/frazil?user=me&password=first&ssl=true",
                "catalog.credential", "client:second",
                "catalog.header.Authorization", "Bearer third",
                "catalog.s3.secret-access-key", "fourth",
                "catalog.warehouse", "lake"));

    assertThat(redaction.apply("me in lake: first second third fourth"))
        .isEqualTo("me in lake: [hidden] [hidden] [hidden] [hidden]");
  }
}
