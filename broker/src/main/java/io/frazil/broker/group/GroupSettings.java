package io.frazil.broker.group;

import io.frazil.broker.group.store.GroupSettingsTable;
import io.frazil.wal.db.Database;
import io.frazil.wal.topic.StorageFailures;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.UnaryOperator;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.common.config.ConfigException;
import org.apache.kafka.common.errors.InvalidConfigurationException;
import org.apache.kafka.common.errors.InvalidRequestException;
import org.apache.kafka.coordinator.group.GroupConfig;
import org.apache.kafka.coordinator.group.modern.share.ShareGroupConfig;

/**
 * The settings of single groups. Every call waits for the database, and fails with Kafka's errors.
 */
public final class GroupSettings {
  private final Database database;
  private final GroupsConfig config;

  GroupSettings(Database database, GroupsConfig config) {
    this.database = database;
    this.config = config;
  }

  /** Everything that can be set on a group. */
  public static ConfigDef definition() {
    return new ConfigDef(GroupConfig.CONFIG_DEF);
  }

  /** The broker setting that gives a group's setting its default. */
  public static Optional<String> brokerName(String name) {
    return GroupConfig.brokerSynonym(name);
  }

  public Map<String, String> of(String groupId) {
    checkId(groupId);
    return StorageFailures.asKafkaErrors(
        "read the group's settings",
        () -> database.read(handle -> GroupSettingsTable.of(handle, groupId)));
  }

  /** The groups that have settings of their own. */
  public Set<String> groupIds() {
    return StorageFailures.asKafkaErrors(
        "read the groups' settings", () -> database.read(GroupSettingsTable::all).keySet());
  }

  /** Throws {@link InvalidConfigurationException} unless a group may have these settings. */
  public void check(Map<String, String> settings) {
    try {
      GroupConfig.validate(settings, config.forKafka(), ShareGroupConfig.fromProps(Map.of()));
    } catch (ConfigException e) {
      throw new InvalidConfigurationException(e.getMessage(), e);
    }
  }

  /**
   * Stores what {@code update} makes of the group's settings. Coordinators follow within a second.
   */
  public void update(String groupId, UnaryOperator<Map<String, String>> update) {
    checkId(groupId);
    try {
      database.useWrite(transaction -> GroupSettingsTable.update(transaction, groupId, update));
    } catch (RuntimeException e) {
      throw StorageFailures.asKafkaError("change the group's settings", e);
    }
  }

  private static void checkId(String groupId) {
    if (groupId.isEmpty()) {
      throw new InvalidRequestException("Name a group. The defaults for all are broker settings.");
    }
  }
}
