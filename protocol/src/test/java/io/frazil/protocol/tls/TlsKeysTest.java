package io.frazil.protocol.tls;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.frazil.protocol.Listener;
import io.frazil.testkit.TestCa;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import io.netty.buffer.ByteBufAllocator;
import io.netty.handler.ssl.OpenSslEngine;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Clock;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.kafka.common.security.auth.SecurityProtocol;
import org.bouncycastle.asn1.pkcs.PrivateKeyInfo;
import org.bouncycastle.jce.provider.BouncyCastleProvider;
import org.bouncycastle.openssl.PKCS8Generator;
import org.bouncycastle.openssl.jcajce.JcaMiscPEMGenerator;
import org.bouncycastle.openssl.jcajce.JcaPKCS8Generator;
import org.bouncycastle.openssl.jcajce.JceOpenSSLPKCS8EncryptorBuilder;
import org.bouncycastle.openssl.jcajce.JcePEMEncryptorBuilder;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class TlsKeysTest {
  private static final TestCa CA = new TestCa();
  private static final TestCa.Issued EC = CA.issue("CN=ec");
  private static final TestCa.Issued RSA = CA.issue("CN=rsa", "RSA", Duration.ofDays(2));

  @TempDir Path directory;
  private final MeterRegistry meters = new SimpleMeterRegistry();

  @Test
  void readsKeysInEveryUsualForm() throws Exception {
    char[] password = "sesame".toCharArray();
    var provider = new BouncyCastleProvider();
    var pkcs8 =
        new JceOpenSSLPKCS8EncryptorBuilder(PKCS8Generator.AES_256_CBC)
            .setProvider(provider)
            .setPassword(password);
    var legacy = new JcePEMEncryptorBuilder("AES-128-CBC").setProvider(provider);
    assertThat(TestCa.pem(RSA.key())).startsWith("-----BEGIN RSA PRIVATE KEY");
    String sec1 =
        "-----BEGIN EC PARAMETERS-----\nBggqhkjOPQMBBw==\n-----END EC PARAMETERS-----\n"
            + TestCa.pem(
                BouncyCastleProvider.getPrivateKey(
                    PrivateKeyInfo.getInstance(EC.key().getEncoded())));
    assertThat(sec1).contains("BEGIN EC PRIVATE KEY");

    Map.of(
            RSA.keyPem(),
            RSA,
            TestCa.pem(RSA.key()),
            RSA,
            TestCa.pem(new JcaMiscPEMGenerator(RSA.key(), legacy.build(password))),
            RSA,
            TestCa.pem(new JcaPKCS8Generator(EC.key(), pkcs8.build())),
            EC,
            sec1,
            EC,
            "Bag Attributes\r\n" + EC.keyPem().replace("\n", "\r\n"),
            EC,
            EC.keyPem().replace("\n", " "),
            EC)
        .forEach(
            (key, issued) -> {
              meters.clear();
              load(
                  Map.of(
                      "ssl.keystore.certificate.chain",
                      issued.chainPem().replace("\n", " "),
                      "ssl.keystore.key",
                      key,
                      "ssl.key.password",
                      "sesame"));
              assertInUse(issued);
            });
  }

  @Test
  void runsOnBoringSsl() {
    TlsKeys keys = load(Map.of("ssl.keystore.certificate.chain", EC.chainPem() + EC.keyPem()));
    var listener = new Listener("SSL", SecurityProtocol.SSL, "", 0);

    assertThat(keys.newHandler(listener, ByteBufAllocator.DEFAULT).engine())
        .isInstanceOf(OpenSslEngine.class);
  }

  @Test
  void followsKubernetesSymlinkSwapsAndOutlastsBadFiles() throws IOException {
    mount(EC.chainPem(), EC.keyPem());
    for (String name : List.of("tls.crt", "tls.key")) {
      Files.createSymbolicLink(directory.resolve(name), Path.of("..data", name));
    }
    TlsKeys keys =
        load(
            Map.of(
                "ssl.keystore.location",
                directory + "/tls.crt",
                "ssl.key.location",
                directory + "/tls.key"));
    TestCa.Issued expired = CA.issue("CN=old", "EC", Duration.ofHours(-1));

    for (List<String> bad :
        List.of(
            List.of(RSA.chainPem(), EC.keyPem()),
            List.of(EC.chainPem(), CA.issue("CN=other").keyPem()),
            List.of(RSA.chainPem().substring(0, RSA.chainPem().length() - 100), RSA.keyPem()),
            List.of(RSA.chainPem(), RSA.keyPem().replace("\nMII", "\nXYZ")),
            List.of("", ""),
            List.of(expired.chainPem(), expired.keyPem()))) {
      mount(bad.get(0), bad.get(1));
      keys.runOnce();
      assertInUse(EC);
      assertThat(meters.get("frazil.tls.reload.failing").gauge().value()).isOne();
    }

    mount(RSA.chainPem(), RSA.keyPem());
    keys.runOnce();
    assertInUse(RSA);
    assertThat(meters.get("frazil.tls.reload.failing").gauge().value()).isZero();
  }

  @Test
  void namesWhatIsWrongAtTheStart() {
    assertThatThrownBy(() -> load(Map.of("ssl.keystore.location", directory + "/none")))
        .hasMessageContaining("Cannot read " + directory);
    assertThatThrownBy(() -> load(Map.of("ssl.keystore.certificate.chain", EC.chainPem())))
        .hasMessageContaining("holds no private key");
    assertThatThrownBy(
            () ->
                load(
                    Map.of(
                        "ssl.keystore.certificate.chain",
                        EC.chainPem(),
                        "ssl.client.auth",
                        "required")))
        .hasMessageContaining("needs ssl.truststore.location");
  }

  private TlsKeys load(Map<String, String> settings) {
    return new TlsKeys(
        TlsConfig.from(settings).orElseThrow(), Optional.empty(), Clock.systemUTC(), meters);
  }

  private void assertInUse(TestCa.Issued issued) {
    assertThat((long) meters.get("frazil.tls.certificate.expiry.seconds").gauge().value())
        .isEqualTo(issued.chain().get(0).getNotAfter().toInstant().getEpochSecond());
  }

  private void mount(String chain, String key) throws IOException {
    Path generation = Files.createTempDirectory(directory, "..generation");
    Files.writeString(generation.resolve("tls.crt"), chain);
    Files.writeString(generation.resolve("tls.key"), key);
    Path link = Files.createSymbolicLink(directory.resolve("..new"), generation);
    Files.move(link, directory.resolve("..data"), StandardCopyOption.ATOMIC_MOVE);
  }
}
