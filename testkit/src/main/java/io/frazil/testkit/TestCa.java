package io.frazil.testkit;

import java.io.IOException;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import java.math.BigInteger;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.security.KeyStore;
import java.security.PrivateKey;
import java.security.PublicKey;
import java.security.SecureRandom;
import java.security.cert.X509Certificate;
import java.time.Duration;
import java.time.Instant;
import java.util.Date;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManagerFactory;
import javax.security.auth.x500.X500Principal;
import org.bouncycastle.asn1.x509.BasicConstraints;
import org.bouncycastle.asn1.x509.Extension;
import org.bouncycastle.asn1.x509.GeneralName;
import org.bouncycastle.asn1.x509.GeneralNames;
import org.bouncycastle.cert.jcajce.JcaX509CertificateConverter;
import org.bouncycastle.cert.jcajce.JcaX509v3CertificateBuilder;
import org.bouncycastle.openssl.jcajce.JcaPEMWriter;
import org.bouncycastle.openssl.jcajce.JcaPKCS8Generator;
import org.bouncycastle.operator.OperatorCreationException;
import org.bouncycastle.operator.jcajce.JcaContentSignerBuilder;

/**
 * A certificate authority made on the spot, which issues through an intermediate as real ones do.
 */
public final class TestCa {
  /**
   * A key, and its certificate followed by the intermediate's. Good for 127.0.0.1 and localhost.
   */
  public record Issued(PrivateKey key, List<X509Certificate> chain) {
    public String chainPem() {
      return chain.stream().map(TestCa::pem).collect(Collectors.joining());
    }

    /** In PKCS#8. */
    public String keyPem() {
      try {
        return pem(new JcaPKCS8Generator(key, null));
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }

    /** Writes the key and the chain to one file. */
    public Path writeTo(Path file) {
      return write(file, keyPem() + chainPem());
    }
  }

  private static final String ROOT = "CN=Test root";
  private static final String INTERMEDIATE = "CN=Test intermediate";

  private final KeyPair issuing = newKeys("EC");
  private final X509Certificate root;
  private final X509Certificate intermediate;

  public TestCa() {
    KeyPair keys = newKeys("EC");
    root = sign(ROOT, keys.getPublic(), ROOT, keys.getPrivate(), Duration.ofDays(30));
    intermediate =
        sign(INTERMEDIATE, issuing.getPublic(), ROOT, keys.getPrivate(), Duration.ofDays(30));
  }

  /** With an EC key, for a day. */
  public Issued issue(String subject) {
    return issue(subject, "EC", Duration.ofDays(1));
  }

  /** A negative lifetime gives one that has expired. */
  public Issued issue(String subject, String algorithm, Duration lifetime) {
    KeyPair keys = newKeys(algorithm);
    return new Issued(
        keys.getPrivate(),
        List.of(
            sign(subject, keys.getPublic(), INTERMEDIATE, issuing.getPrivate(), lifetime),
            intermediate));
  }

  /** Writes the root certificate, which is all that a peer needs to trust. */
  public Path writeTo(Path file) {
    return write(file, pem(root));
  }

  /** A JDK context that trusts this authority, and shows {@code own} if asked. */
  public SSLContext context(Optional<Issued> own) {
    try {
      KeyStore store = KeyStore.getInstance("JKS");
      store.load(null, null);
      store.setCertificateEntry("root", root);
      var trust = TrustManagerFactory.getInstance("PKIX");
      trust.init(store);
      if (own.isPresent()) {
        store.setKeyEntry(
            "own", own.get().key(), new char[0], own.get().chain().toArray(X509Certificate[]::new));
      }
      var keys = KeyManagerFactory.getInstance("SunX509");
      keys.init(store, new char[0]);
      SSLContext context = SSLContext.getInstance("TLS");
      context.init(keys.getKeyManagers(), trust.getTrustManagers(), null);
      return context;
    } catch (GeneralSecurityException | IOException e) {
      throw new IllegalStateException(e);
    }
  }

  /** Anything that Bouncy Castle can write as PEM. */
  public static String pem(Object thing) {
    var text = new StringWriter();
    try (var writer = new JcaPEMWriter(text)) {
      writer.writeObject(thing);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return text.toString();
  }

  private static Path write(Path file, String text) {
    try {
      return Files.writeString(file, text);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static KeyPair newKeys(String algorithm) {
    try {
      var generator = KeyPairGenerator.getInstance(algorithm);
      generator.initialize(algorithm.equals("EC") ? 256 : 2048);
      return generator.generateKeyPair();
    } catch (GeneralSecurityException e) {
      throw new IllegalStateException(e);
    }
  }

  private static X509Certificate sign(
      String subject, PublicKey key, String issuer, PrivateKey issuerKey, Duration lifetime) {
    Instant now = Instant.now();
    var certificate =
        new JcaX509v3CertificateBuilder(
            new X500Principal(issuer),
            new BigInteger(64, new SecureRandom()),
            Date.from(now.minus(Duration.ofDays(1))),
            Date.from(now.plus(lifetime)),
            new X500Principal(subject),
            key);
    var names =
        new GeneralName[] {
          new GeneralName(GeneralName.iPAddress, "127.0.0.1"),
          new GeneralName(GeneralName.dNSName, "localhost")
        };
    try {
      certificate.addExtension(
          Extension.basicConstraints, true, new BasicConstraints(issuer.equals(ROOT)));
      certificate.addExtension(Extension.subjectAlternativeName, false, new GeneralNames(names));
      return new JcaX509CertificateConverter()
          .getCertificate(
              certificate.build(new JcaContentSignerBuilder("SHA256withECDSA").build(issuerKey)));
    } catch (IOException | GeneralSecurityException | OperatorCreationException e) {
      throw new IllegalStateException(e);
    }
  }
}
