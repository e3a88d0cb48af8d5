package io.frazil.protocol.tls;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.StringReader;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.PrivateKey;
import java.security.cert.CertificateFactory;
import java.security.cert.X509Certificate;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManagerFactory;
import org.apache.kafka.common.config.ConfigException;
import org.apache.kafka.common.config.types.Password;
import org.bouncycastle.asn1.pkcs.PrivateKeyInfo;
import org.bouncycastle.jce.provider.BouncyCastleProvider;
import org.bouncycastle.openssl.PEMEncryptedKeyPair;
import org.bouncycastle.openssl.PEMKeyPair;
import org.bouncycastle.openssl.PEMParser;
import org.bouncycastle.openssl.jcajce.JcaPEMKeyConverter;
import org.bouncycastle.openssl.jcajce.JcePEMDecryptorProviderBuilder;
import org.bouncycastle.pkcs.PKCS8EncryptedPrivateKeyInfo;
import org.bouncycastle.pkcs.PKCSException;
import org.bouncycastle.pkcs.jcajce.JcePKCSPBEInputDecryptorProviderBuilder;

/**
 * PEM text. Its methods throw {@link ConfigException}, which names the source and never quotes it.
 *
 * @param source the file or setting that it came from
 */
public record Pem(String source, Password text) {
  /** Any spacing will do, since a settings file or a variable may have lost the line ends. */
  private static final Pattern BLOCK =
      Pattern.compile("-----BEGIN ([A-Z0-9 ]+)-----(.*?)-----END \\1-----", Pattern.DOTALL);

  static Pem read(Path file) {
    return new Pem(file.toString(), new Password(SmallFiles.text(file)));
  }

  /** For a client that trusts the authorities in {@code file}, and no others. */
  public static SSLContext trusting(Path file) {
    try {
      SSLContext context = SSLContext.getInstance("TLS");
      context.init(null, read(file).trustManagers().getTrustManagers(), null);
      return context;
    } catch (GeneralSecurityException | IOException e) {
      throw new ConfigException("Cannot trust the certificates in %s: %s".formatted(file, e));
    }
  }

  TrustManagerFactory trustManagers() throws GeneralSecurityException, IOException {
    KeyStore store = KeyStore.getInstance(KeyStore.getDefaultType());
    store.load(null, null);
    for (X509Certificate authority : certificates()) {
      store.setCertificateEntry("authority-" + store.size(), authority);
    }
    var managers = TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
    managers.init(store);
    return managers;
  }

  List<X509Certificate> certificates() {
    var certificates = new ArrayList<X509Certificate>();
    for (String block : blocks("CERTIFICATE")) {
      try {
        certificates.add(
            (X509Certificate)
                CertificateFactory.getInstance("X.509")
                    .generateCertificate(new ByteArrayInputStream(block.getBytes(UTF_8))));
      } catch (GeneralSecurityException e) {
        throw new ConfigException("A certificate in %s is damaged.".formatted(source));
      }
    }
    return certificates;
  }

  /** Reads PKCS#8, PKCS#1 and SEC 1, encrypted or not. */
  PrivateKey privateKey(Password password) {
    String block = blocks("PRIVATE KEY").get(0);
    try (var parser = new PEMParser(new StringReader(block))) {
      return new JcaPEMKeyConverter()
          .getPrivateKey(decrypt(parser.readObject(), password.value().toCharArray()));
    } catch (IOException | PKCSException | RuntimeException e) {
      throw new ConfigException(
          "The private key in %s is damaged, or %s is missing or wrong."
              .formatted(source, TlsConfig.KEY_PASSWORD));
    }
  }

  private static PrivateKeyInfo decrypt(Object key, char[] password)
      throws IOException, PKCSException {
    if (key instanceof PKCS8EncryptedPrivateKeyInfo encrypted) {
      return encrypted.decryptPrivateKeyInfo(
          new JcePKCSPBEInputDecryptorProviderBuilder()
              .setProvider(new BouncyCastleProvider())
              .build(password));
    }
    if (key instanceof PEMEncryptedKeyPair encrypted) {
      return encrypted
          .decryptKeyPair(
              new JcePEMDecryptorProviderBuilder()
                  .setProvider(new BouncyCastleProvider())
                  .build(password))
          .getPrivateKeyInfo();
    }
    return key instanceof PEMKeyPair pair ? pair.getPrivateKeyInfo() : (PrivateKeyInfo) key;
  }

  /** The blocks whose label ends in {@code kind}, of which there is at least one. */
  private List<String> blocks(String kind) {
    if (BLOCK.matcher(text.value()).replaceAll("").contains("-----BEGIN")) {
      throw new ConfigException("%s is cut short: a BEGIN line has no END.".formatted(source));
    }
    List<String> blocks =
        BLOCK
            .matcher(text.value())
            .results()
            .filter(block -> block.group(1).endsWith(kind))
            .map(
                block ->
                    "-----BEGIN "
                        + block.group(1)
                        + "-----\n"
                        + block.group(2).strip()
                        + "\n-----END "
                        + block.group(1)
                        + "-----\n")
            .toList();
    if (blocks.isEmpty()) {
      throw new ConfigException(
          "%s holds no %s in PEM form. Convert a JKS or PKCS#12 store with openssl pkcs12."
              .formatted(source, kind.toLowerCase(Locale.ROOT)));
    }
    return blocks;
  }
}
