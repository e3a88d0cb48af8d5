package io.frazil.broker.security;

import java.util.HashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.common.config.ConfigException;
import org.apache.kafka.common.security.auth.KafkaPrincipal;
import org.apache.kafka.common.utils.internals.SecurityUtils;

/** The settings of authorization. */
public record AccessConfig(Set<KafkaPrincipal> superUsers) {
  public static final String SUPER_USERS = "super.users";

  public static ConfigDef definition() {
    return new ConfigDef()
        .define(
            SUPER_USERS,
            ConfigDef.Type.STRING,
            "",
            ConfigDef.Importance.MEDIUM,
            "Principals who may do anything, whatever the ACLs say, with `;` between them:"
                + " `User:ana;User:CN=ops,O=Example`.");
  }

  /**
   * Reads the keys of {@link #definition()} and ignores all others.
   *
   * @param signsIn whether any listener identifies its callers. If none does, nobody could be
   *     granted a right, so the anonymous caller is a super user.
   * @param administrator is one too
   */
  public static AccessConfig from(
      Map<String, String> settings, boolean signsIn, Optional<KafkaPrincipal> administrator) {
    Set<KafkaPrincipal> superUsers = new HashSet<>();
    for (String entry : settings.getOrDefault(SUPER_USERS, "").split(";", -1)) {
      if (!entry.isBlank()) {
        superUsers.add(principal(entry.trim()));
      }
    }
    administrator.ifPresent(superUsers::add);
    if (!signsIn) {
      superUsers.add(KafkaPrincipal.ANONYMOUS);
    }
    return new AccessConfig(Set.copyOf(superUsers));
  }

  private static KafkaPrincipal principal(String text) {
    if (!text.matches("User:.+") || text.equals("User:*")) {
      throw new ConfigException(SUPER_USERS, text, "Name each user, as in User:ana;User:ops.");
    }
    return SecurityUtils.parseKafkaPrincipal(text);
  }
}
