package io.frazil.broker.signin;

import static org.apache.kafka.common.config.ConfigDef.Importance.HIGH;
import static org.apache.kafka.common.config.ConfigDef.Importance.MEDIUM;

import io.frazil.broker.user.Administrator;
import io.frazil.protocol.tls.SmallFiles;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.kafka.common.config.AbstractConfig;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.common.config.ConfigException;
import org.apache.kafka.common.config.types.Password;
import org.apache.kafka.common.errors.UnacceptableCredentialException;
import org.apache.kafka.common.security.auth.KafkaPrincipal;
import org.apache.kafka.common.security.scram.internals.ScramMechanism;

/**
 * The ways to sign in.
 *
 * @param administrator has every right
 */
public record SignInConfig(
    List<String> mechanisms, Optional<Administrator> administrator, Optional<JwtConfig> jwt) {
  public static final String MECHANISMS = "sasl.enabled.mechanisms";
  public static final String ADMIN_USER = "admin.user";
  public static final String ADMIN_PASSWORD = "admin.password";
  public static final String ADMIN_PASSWORD_FILE = "admin.password.location";

  private static final List<String> ALL =
      List.of(Mechanisms.PLAIN, "SCRAM-SHA-256", "SCRAM-SHA-512", Mechanisms.OAUTHBEARER);

  public SignInConfig {
    if (mechanisms.contains(Mechanisms.OAUTHBEARER) && jwt.isEmpty()) {
      throw new ConfigException(
          "OAUTHBEARER in %s needs %s.".formatted(MECHANISMS, JwtConfig.JWKS_URL));
    }
  }

  public static ConfigDef definition() {
    return JwtConfig.definition()
        .define(
            MECHANISMS,
            ConfigDef.Type.LIST,
            "",
            ConfigDef.ValidList.in(ALL.toArray(String[]::new)),
            MEDIUM,
            "What SASL listeners offer. By default all, but `OAUTHBEARER` only with a JWKS URL.")
        .define(
            ADMIN_USER,
            ConfigDef.Type.STRING,
            "admin",
            MEDIUM,
            "The name of the first administrator, who exists while a password is set for it.")
        .define(
            ADMIN_PASSWORD,
            ConfigDef.Type.PASSWORD,
            null,
            HIGH,
            "The first administrator's password. Give it as `FRAZIL_ADMIN_PASSWORD`.")
        .define(
            ADMIN_PASSWORD_FILE,
            ConfigDef.Type.STRING,
            null,
            MEDIUM,
            "A file that holds the first administrator's password, read at the start.");
  }

  /** Reads the keys of {@link #definition()} and ignores all others. */
  public static SignInConfig from(Map<String, String> settings) {
    var config = new AbstractConfig(definition(), settings, false);
    Optional<JwtConfig> jwt = JwtConfig.from(config);
    List<String> mechanisms = config.getList(MECHANISMS);
    if (mechanisms.isEmpty()) {
      mechanisms =
          ALL.stream()
              .filter(name -> jwt.isPresent() || !name.equals(Mechanisms.OAUTHBEARER))
              .toList();
    }
    return new SignInConfig(mechanisms, administrator(config), jwt);
  }

  public Optional<KafkaPrincipal> administratorPrincipal() {
    return administrator.map(Administrator::principal);
  }

  /** Whether a mechanism is enabled in which the secret itself crosses the network. */
  public boolean sendsSecrets() {
    return !mechanisms.stream().allMatch(ScramMechanism::isScram);
  }

  private static Optional<Administrator> administrator(AbstractConfig config) {
    Password given = config.getPassword(ADMIN_PASSWORD);
    String file = config.getString(ADMIN_PASSWORD_FILE);
    if (given != null && file != null) {
      throw new ConfigException(
          "Set %s or %s, not both.".formatted(ADMIN_PASSWORD, ADMIN_PASSWORD_FILE));
    }
    try {
      return Optional.ofNullable(
              file == null ? given : new Password(SmallFiles.secret(Path.of(file))))
          .map(password -> new Administrator(config.getString(ADMIN_USER), password));
    } catch (UnacceptableCredentialException e) {
      throw new ConfigException(
          "Check %s and %s. %s".formatted(ADMIN_USER, ADMIN_PASSWORD, e.getMessage()));
    }
  }
}
