package io.frazil.protocol.tls;

import io.frazil.protocol.Listener;
import io.frazil.protocol.signin.Identity;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.netty.buffer.ByteBufAllocator;
import io.netty.handler.ssl.SslHandler;
import java.io.IOException;
import java.security.cert.X509Certificate;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import javax.net.ssl.SSLContext;
import org.apache.kafka.common.config.ConfigException;
import org.apache.kafka.common.config.SslClientAuth;
import org.apache.kafka.common.errors.SaslAuthenticationException;
import org.apache.kafka.common.security.auth.KafkaPrincipal;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The keys in force. {@link #runOnce} compares the files by content, so it sees any way of
 * replacing them. New connections get the new keys, and open ones carry on.
 */
public final class TlsKeys {
  public static final Duration POLL_INTERVAL = Duration.ofSeconds(2);

  private static final Logger LOG = LoggerFactory.getLogger(TlsKeys.class);

  private final TlsConfig config;
  private final Optional<KafkaPrincipal> administrator;
  private final Clock clock;
  private final List<Consumer<SSLContext>> watchers = new ArrayList<>();
  private TlsConfig.Texts loaded;
  private volatile TlsContexts contexts;
  private volatile Optional<String> problem = Optional.empty();

  /** Throws {@link ConfigException} if the keys cannot be used. */
  public TlsKeys(
      TlsConfig config, Optional<KafkaPrincipal> administrator, Clock clock, MeterRegistry meters) {
    this.config = config;
    this.administrator = administrator;
    this.clock = clock;
    loaded = config.read();
    contexts = TlsContexts.of(loaded, config);
    if (hasExpired(contexts)) {
      LOG.warn("The certificate in {} expired at {}", loaded.chain().source(), contexts.expiry());
    }
    Gauge.builder("frazil.tls.certificate.expiry.seconds", () -> contexts.expiry().getEpochSecond())
        .description("When the certificate in use expires, since 1970")
        .register(meters);
    Gauge.builder("frazil.tls.reload.failing", () -> problem.isPresent() ? 1 : 0)
        .description("1 while the TLS files are unusable and older ones serve")
        .register(meters);
  }

  /** When the certificate in use expires. */
  public Instant expiry() {
    return contexts.expiry();
  }

  /** Takes up changed files. If they are unusable, says so once and keeps the old keys. */
  public synchronized void runOnce() {
    try {
      TlsConfig.Texts texts = config.read();
      if (!texts.equals(loaded)) {
        replace(texts);
      }
      problem = Optional.empty();
    } catch (ConfigException e) {
      Optional<String> now = Optional.of(String.valueOf(e.getMessage()));
      if (!now.equals(problem)) {
        LOG.warn("Keeping the TLS keys in use. {}", now.get());
      }
      problem = now;
    }
  }

  /** Gives {@code watcher} the JDK's context for the keys, now and after each change. */
  public synchronized void watch(Consumer<SSLContext> watcher) {
    watchers.add(watcher);
    watcher.accept(contexts.forHttp());
  }

  public boolean takesClientCertificates() {
    return config.clientAuth() != SslClientAuth.NONE;
  }

  /** As in Kafka, a listener with SASL asks for no certificate. */
  public SslHandler newHandler(Listener listener, ByteBufAllocator allocator) {
    return (listener.usesSasl() ? contexts.forSasl() : contexts.forCertificates())
        .newHandler(allocator);
  }

  /** Who holds a certificate that a handshake has verified. */
  public Identity identify(X509Certificate certificate) {
    String subject = certificate.getSubjectX500Principal().getName();
    Instant expiry = certificate.getNotAfter().toInstant();
    // A resumed TLS session, or an old connection, is not verified again.
    if (clock.instant().isAfter(expiry)) {
      throw new SaslAuthenticationException(
          "The certificate of %s has expired.".formatted(subject));
    }
    try {
      return Identity.expiring(config.names().getName(subject), expiry).otherThan(administrator);
    } catch (IOException noRule) {
      throw new SaslAuthenticationException(
          "No rule in %s fits %s.".formatted(TlsConfig.NAME_RULES, subject), noRule);
    }
  }

  private void replace(TlsConfig.Texts texts) {
    TlsContexts fresh = TlsContexts.of(texts, config);
    if (hasExpired(fresh) && !hasExpired(contexts)) {
      throw new ConfigException(
          "The certificate in %s expired at %s.".formatted(texts.chain().source(), fresh.expiry()));
    }
    loaded = texts;
    contexts = fresh;
    watchers.forEach(watcher -> watcher.accept(fresh.forHttp()));
    LOG.info("Took up new TLS files. The certificate lasts until {}", fresh.expiry());
  }

  private boolean hasExpired(TlsContexts generation) {
    return clock.instant().isAfter(generation.expiry());
  }
}
