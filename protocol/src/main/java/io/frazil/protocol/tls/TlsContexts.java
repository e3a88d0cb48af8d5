package io.frazil.protocol.tls;

import io.netty.handler.ssl.ClientAuth;
import io.netty.handler.ssl.SslContext;
import io.netty.handler.ssl.SslContextBuilder;
import java.io.IOException;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.PrivateKey;
import java.security.Signature;
import java.security.SignatureException;
import java.security.cert.X509Certificate;
import java.time.Instant;
import java.util.List;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManager;
import javax.net.ssl.TrustManagerFactory;
import org.apache.kafka.common.config.ConfigException;

/**
 * One generation of the broker's keys, checked and ready for use. Netty's contexts run on
 * BoringSSL, which encrypts several times faster than JDK 17.
 *
 * @param expiry of the broker's certificate
 */
record TlsContexts(
    SslContext forSasl, SslContext forCertificates, SSLContext forHttp, Instant expiry) {
  private static final String[] PROTOCOLS = {"TLSv1.3", "TLSv1.2"};

  /** Throws {@link ConfigException} with what is wrong. */
  static TlsContexts of(TlsConfig.Texts texts, TlsConfig config) {
    List<X509Certificate> chain = texts.chain().certificates();
    PrivateKey key = texts.key().privateKey(config.keyPassword());
    try {
      if (!belongTogether(key, chain.get(0))) {
        throw new ConfigException(
            "The key in %s is not that of the first certificate in %s."
                .formatted(texts.key().source(), texts.chain().source()));
      }
      KeyManagerFactory keys = keyManagers(key, chain);
      TrustManagerFactory trust =
          texts.authorities().isPresent() ? texts.authorities().get().trustManagers() : null;
      SSLContext forHttp = SSLContext.getInstance("TLS");
      forHttp.init(
          keys.getKeyManagers(),
          trust == null ? new TrustManager[0] : trust.getTrustManagers(),
          null);
      ClientAuth clientAuth =
          switch (config.clientAuth()) {
            case NONE -> ClientAuth.NONE;
            case REQUESTED -> ClientAuth.OPTIONAL;
            case REQUIRED -> ClientAuth.REQUIRE;
          };
      SslContextBuilder netty =
          SslContextBuilder.forServer(keys).protocols(PROTOCOLS).trustManager(trust);
      SslContext forSasl = netty.build();
      return new TlsContexts(
          forSasl,
          clientAuth == ClientAuth.NONE ? forSasl : netty.clientAuth(clientAuth).build(),
          forHttp,
          chain.get(0).getNotAfter().toInstant());
    } catch (GeneralSecurityException | IOException e) {
      throw new ConfigException(
          "Cannot use the certificate in %s: %s".formatted(texts.chain().source(), e.getMessage()));
    }
  }

  /** Files are replaced one at a time, so for a moment they may not. */
  private static boolean belongTogether(PrivateKey key, X509Certificate certificate)
      throws GeneralSecurityException {
    String algorithm =
        switch (key.getAlgorithm()) {
          case "RSA" -> "SHA256withRSA";
          case "EC" -> "SHA256withECDSA";
          default -> throw new GeneralSecurityException("its key is neither RSA nor EC.");
        };
    if (!key.getAlgorithm().equals(certificate.getPublicKey().getAlgorithm())) {
      return false;
    }
    Signature signature = Signature.getInstance(algorithm);
    signature.initSign(key);
    byte[] signed = signature.sign();
    signature.initVerify(certificate.getPublicKey());
    try {
      return signature.verify(signed);
    } catch (SignatureException ofAnotherLength) {
      return false;
    }
  }

  private static KeyManagerFactory keyManagers(PrivateKey key, List<X509Certificate> chain)
      throws GeneralSecurityException, IOException {
    // The store never leaves memory, and PKCS#12 would spend long on protecting it.
    KeyStore store = KeyStore.getInstance("JKS");
    store.load(null, null);
    store.setKeyEntry("broker", key, new char[0], chain.toArray(X509Certificate[]::new));
    var managers = KeyManagerFactory.getInstance(KeyManagerFactory.getDefaultAlgorithm());
    managers.init(store, new char[0]);
    return managers;
  }
}
