package io.frazil.broker.app;

import io.frazil.broker.settings.Hosts;
import io.frazil.broker.settings.HttpListener;
import io.frazil.broker.settings.ProcessConfig;
import io.frazil.broker.signin.JwtConfig;
import io.frazil.broker.signin.SignInConfig;
import io.frazil.protocol.Listener;
import io.frazil.protocol.ProtocolConfig;
import io.frazil.protocol.tls.TlsConfig;
import java.net.URI;
import java.util.List;
import java.util.Optional;
import org.apache.kafka.common.config.ConfigException;
import org.apache.kafka.common.config.SslClientAuth;

/** Who can reach the broker's ports, and what those ports ask of them. */
public record Exposure(
    ProcessConfig process, List<Listener> listeners, Optional<TlsConfig> tls, SignInConfig signIn) {
  /** Whether any Kafka listener can tell one client from another. */
  boolean identifiesClients() {
    return listeners.stream()
        .anyMatch(listener -> listener.usesSasl() || (listener.usesTls() && takesCertificates()));
  }

  /** Whether passwords and keys are the only way in. */
  boolean needsUsers() {
    return !httpAdmitsAnonymous() && signIn.jwt().isEmpty() && !takesCertificates();
  }

  /** Unless it was asked for, HTTP is no way around a Kafka listener's sign-in. */
  public boolean httpAdmitsAnonymous() {
    return process.allowAnonymous()
        || (process.httpListener().isLoopback()
            && listeners.stream().noneMatch(this::demandsSignIn));
  }

  /** Whether passwords and tokens may be sent to the HTTP port. */
  public boolean httpTakesSecrets() {
    HttpListener http = process.httpListener();
    return http.usesTls() || http.isLoopback() || process.allowCleartextSecrets();
  }

  /** Throws {@link ConfigException} for a port that is less safe than the user has allowed. */
  void check() {
    listeners.forEach(this::check);
    HttpListener http = process.httpListener();
    requireCertificate(http.usesTls(), HttpListener.KEY, http.toString());
    if (!httpTakesSecrets() && !httpAdmitsAnonymous()) {
      throw new ConfigException(
          "%s=%s is open to other machines, so callers must sign in, and their secrets would cross the network unencrypted. Use https, or set %s=true if TLS ends at a load balancer, or set %s=true."
              .formatted(
                  HttpListener.KEY,
                  http,
                  ProcessConfig.ALLOW_CLEARTEXT,
                  ProcessConfig.ALLOW_ANONYMOUS));
    }
    URI jwks = signIn.jwt().map(JwtConfig::jwks).orElse(null);
    if (jwks != null
        && jwks.getScheme().equals("http")
        && !process.allowCleartextSecrets()
        && !Hosts.isLoopback(JwtConfig.JWKS_URL, jwks.getHost())) {
      throw new ConfigException(
          "Whoever can alter the reply from %s could sign in as anyone. Use https, or set %s=true."
              .formatted(JwtConfig.JWKS_URL, ProcessConfig.ALLOW_CLEARTEXT));
    }
  }

  private void check(Listener listener) {
    String key = ProtocolConfig.LISTENERS;
    requireCertificate(listener.usesTls(), key, listener.toString());
    if (!demandsSignIn(listener)
        && !process.allowAnonymous()
        && !Hosts.isLoopback(key, listener.host())) {
      throw new ConfigException(
          "%s=%s is open to other machines, and asks nobody to sign in. Listen on 127.0.0.1, use SASL_SSL, use SSL with %s=required, or set %s=true."
              .formatted(key, listener, TlsConfig.CLIENT_AUTH, ProcessConfig.ALLOW_ANONYMOUS));
    }
    if (listener.usesSasl()
        && !listener.usesTls()
        && signIn.sendsSecrets()
        && !process.allowCleartextSecrets()
        && !Hosts.isLoopback(key, listener.host())) {
      throw new ConfigException(
          "On %s=%s, passwords and tokens would cross the network unencrypted. Use SASL_SSL, keep only SCRAM in %s, or set %s=true if TLS ends at a load balancer."
              .formatted(key, listener, SignInConfig.MECHANISMS, ProcessConfig.ALLOW_CLEARTEXT));
    }
  }

  private boolean takesCertificates() {
    return tls.filter(keys -> keys.clientAuth() != SslClientAuth.NONE).isPresent();
  }

  private boolean demandsSignIn(Listener listener) {
    return listener.usesSasl()
        || (listener.usesTls()
            && tls.filter(keys -> keys.clientAuth() == SslClientAuth.REQUIRED).isPresent());
  }

  private void requireCertificate(boolean usesTls, String key, String address) {
    if (usesTls && tls.isEmpty()) {
      throw new ConfigException(
          "%s=%s needs a certificate. Set %s.".formatted(key, address, TlsConfig.CHAIN_FILE));
    }
  }
}
