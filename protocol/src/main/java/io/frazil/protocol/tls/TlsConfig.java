package io.frazil.protocol.tls;

import static org.apache.kafka.common.config.ConfigDef.Importance.LOW;
import static org.apache.kafka.common.config.ConfigDef.Importance.MEDIUM;

import java.nio.file.Path;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Supplier;
import org.apache.kafka.common.config.AbstractConfig;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.common.config.ConfigException;
import org.apache.kafka.common.config.SslClientAuth;
import org.apache.kafka.common.config.types.Password;
import org.apache.kafka.common.security.ssl.SslPrincipalMapper;

/** The broker's certificate, and the clients' certificates that it trusts. */
public final class TlsConfig {
  public static final String CHAIN_FILE = "ssl.keystore.location";
  public static final String CLIENT_AUTH = "ssl.client.auth";

  static final String KEY_PASSWORD = "ssl.key.password";
  static final String NAME_RULES = "ssl.principal.mapping.rules";

  private static final String CHAIN_TEXT = "ssl.keystore.certificate.chain";
  private static final String KEY_FILE = "ssl.key.location";
  private static final String KEY_TEXT = "ssl.keystore.key";
  private static final String TRUST_FILE = "ssl.truststore.location";
  private static final String TRUST_TEXT = "ssl.truststore.certificates";

  /** What the sources held at one moment. */
  record Texts(Pem chain, Pem key, Optional<Pem> authorities) {}

  private final Supplier<Pem> chain;
  private final Supplier<Pem> key;
  private final Optional<Supplier<Pem>> authorities;
  private final Password keyPassword;
  private final SslClientAuth clientAuth;
  private final SslPrincipalMapper names;

  private TlsConfig(AbstractConfig config, Supplier<Pem> chain) {
    this.chain = chain;
    key = source(config, KEY_FILE, KEY_TEXT).orElse(chain);
    authorities = source(config, TRUST_FILE, TRUST_TEXT);
    keyPassword = Objects.requireNonNullElse(config.getPassword(KEY_PASSWORD), new Password(""));
    clientAuth = SslClientAuth.forConfig(config.getString(CLIENT_AUTH));
    if (clientAuth != SslClientAuth.NONE && authorities.isEmpty()) {
      throw new ConfigException(
          "%s needs %s, or any public authority could vouch for a user."
              .formatted(CLIENT_AUTH, TRUST_FILE));
    }
    try {
      names = SslPrincipalMapper.fromRules(config.getString(NAME_RULES));
    } catch (IllegalArgumentException e) {
      throw new ConfigException(NAME_RULES, config.getString(NAME_RULES), e.getMessage());
    }
  }

  public static ConfigDef definition() {
    return new ConfigDef()
        .define(
            CHAIN_FILE,
            ConfigDef.Type.STRING,
            null,
            MEDIUM,
            "A PEM file with the broker's certificate, then those of its issuers. It may hold the private key too.")
        .define(
            KEY_FILE,
            ConfigDef.Type.STRING,
            null,
            MEDIUM,
            "A PEM file with the broker's private key.")
        .define(
            TRUST_FILE,
            ConfigDef.Type.STRING,
            null,
            MEDIUM,
            "A PEM file with the authorities that vouch for clients' certificates.")
        .define(
            CHAIN_TEXT,
            ConfigDef.Type.PASSWORD,
            null,
            LOW,
            "PEM text in place of `" + CHAIN_FILE + "`.")
        .define(
            KEY_TEXT,
            ConfigDef.Type.PASSWORD,
            null,
            LOW,
            "PEM text in place of `" + KEY_FILE + "`.")
        .define(
            TRUST_TEXT,
            ConfigDef.Type.PASSWORD,
            null,
            LOW,
            "PEM text in place of `" + TRUST_FILE + "`.")
        .define(
            KEY_PASSWORD,
            ConfigDef.Type.PASSWORD,
            null,
            LOW,
            "The password of an encrypted private key.")
        .define(
            CLIENT_AUTH,
            ConfigDef.Type.STRING,
            "none",
            ConfigDef.CaseInsensitiveValidString.in("none", "requested", "required"),
            MEDIUM,
            "Whether `SSL` listeners ask clients for a certificate. Unless this is `none`, HTTPS takes one as well.")
        .define(
            NAME_RULES,
            ConfigDef.Type.STRING,
            "DEFAULT",
            LOW,
            "Kafka's rules for making a user's name of a certificate's subject, such as `RULE:^CN=([^,]+).*$/$1/`.");
  }

  /** Reads the keys of {@link #definition()}. Empty if they give no certificate. */
  public static Optional<TlsConfig> from(Map<String, String> settings) {
    var config = new AbstractConfig(definition(), settings, false);
    return source(config, CHAIN_FILE, CHAIN_TEXT).map(chain -> new TlsConfig(config, chain));
  }

  public SslClientAuth clientAuth() {
    return clientAuth;
  }

  Texts read() {
    return new Texts(chain.get(), key.get(), authorities.map(Supplier::get));
  }

  Password keyPassword() {
    return keyPassword;
  }

  SslPrincipalMapper names() {
    return names;
  }

  private static Optional<Supplier<Pem>> source(
      AbstractConfig config, String fileKey, String textKey) {
    String file = config.getString(fileKey);
    Password text = config.getPassword(textKey);
    if (file != null && text != null) {
      throw new ConfigException("Set %s or %s, not both.".formatted(fileKey, textKey));
    }
    if (file != null) {
      return Optional.of(() -> Pem.read(Path.of(file)));
    }
    return text == null ? Optional.empty() : Optional.of(() -> new Pem(textKey, text));
  }
}
