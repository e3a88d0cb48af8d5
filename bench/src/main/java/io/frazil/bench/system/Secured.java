package io.frazil.bench.system;

import io.frazil.testkit.TestCa;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.UUID;

/** The settings that put a benchmark's broker and clients on SASL_SSL with SCRAM, or on neither. */
record Secured(Map<String, String> broker, Map<String, String> kafka, Map<String, String> catalog) {
  static final Secured NOT = new Secured(Map.of(), Map.of(), Map.of());

  /** Makes a certificate and a password, and keeps them in {@code directory}. */
  static Secured in(Path directory) {
    var authority = new TestCa();
    String password = UUID.randomUUID().toString();
    Path passwordFile = directory.resolve("password");
    try {
      Files.writeString(passwordFile, password);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return new Secured(
        Map.of(
            "listener.security.protocol.map", "PLAINTEXT:SASL_SSL",
            "ssl.keystore.location",
                authority.issue("CN=bench").writeTo(directory.resolve("broker.pem")).toString(),
            "admin.password.location", passwordFile.toString()),
        Map.of(
            "security.protocol", "SASL_SSL",
            "ssl.truststore.type", "PEM",
            "ssl.truststore.location", authority.writeTo(directory.resolve("ca.pem")).toString(),
            "sasl.mechanism", "SCRAM-SHA-512",
            "sasl.jaas.config",
                "org.apache.kafka.common.security.scram.ScramLoginModule required username=\"admin\" password=\"%s\";"
                    .formatted(password)),
        Map.of(
            "rest.auth.type",
            "basic",
            "rest.auth.basic.username",
            "admin",
            "rest.auth.basic.password",
            password));
  }
}
