package io.frazil.broker.security.acl;

import io.frazil.wal.db.Database;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.stream.Collectors;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.acl.AccessControlEntry;
import org.apache.kafka.common.acl.AclBinding;
import org.apache.kafka.common.acl.AclBindingFilter;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.acl.AclPermissionType;
import org.apache.kafka.common.errors.PolicyViolationException;
import org.apache.kafka.common.resource.PatternType;
import org.apache.kafka.common.resource.ResourcePattern;
import org.apache.kafka.common.resource.ResourceType;
import org.jdbi.v3.core.Handle;
import org.jdbi.v3.core.statement.PreparedBatch;
import org.jspecify.annotations.Nullable;

/** The cluster's ACLs. While the database is down, those last seen stay in force. */
public final class Acls {
  private static final int MAX_ACLS = 100_000;

  private final Database database;
  private volatile AclSet current = new AclSet(Map.of());
  private @Nullable String revision;

  public Acls(Database database) {
    this.database = database;
    refresh();
  }

  /** From memory. Shows this broker's changes at once, and others' after {@link #refresh}. */
  public AclSet current() {
    return current;
  }

  public synchronized void refresh() {
    // Read first: a change that slips in before the rows are read is then loaded again.
    String latest =
        database.read(
            handle -> handle.select("SELECT revision FROM acl_revision").mapTo(String.class).one());
    if (!latest.equals(revision)) {
      current = new AclSet(database.read(Acls::all));
      revision = latest;
    }
  }

  /** Adds those that do not exist yet. */
  public void create(Collection<AclBinding> wanted) {
    change(
        (handle, existing) -> {
          Set<AclBinding> all = new HashSet<>(existing.values());
          PreparedBatch inserts =
              handle.prepareBatch("INSERT INTO acls VALUES (?, ?, ?, ?, ?, ?, ?, ?)");
          wanted.stream().filter(all::add).forEach(acl -> inserts.add(rowOf(acl)));
          if (all.size() > MAX_ACLS) {
            throw new PolicyViolationException(
                "That would make %d ACLs, and the limit is %d. Use prefixed ones."
                    .formatted(all.size(), MAX_ACLS));
          }
          return inserts.execute();
        });
  }

  /** Returns what each filter matched. */
  public List<List<AclBinding>> delete(List<AclBindingFilter> filters) {
    return change(
        (handle, existing) -> {
          PreparedBatch deletes = handle.prepareBatch("DELETE FROM acls WHERE id = ?");
          existing.forEach(
              (id, acl) -> {
                if (filters.stream().anyMatch(filter -> filter.matches(acl))) {
                  deletes.add(id.toString());
                }
              });
          deletes.execute();
          return filters.stream()
              .map(filter -> existing.values().stream().filter(filter::matches).toList())
              .toList();
        });
  }

  private <T> T change(BiFunction<Handle, Map<Uuid, AclBinding>, T> change) {
    T result =
        database.write(
            handle -> {
              handle.execute("UPDATE acl_revision SET revision = ?", Uuid.randomUuid().toString());
              return change.apply(handle, all(handle));
            });
    refresh();
    return result;
  }

  private static Map<Uuid, AclBinding> all(Handle handle) {
    return handle
        .select("SELECT * FROM acls")
        .map((row, context) -> Map.entry(Uuid.fromString(row.getString("id")), aclOf(row)))
        .collect(Collectors.toMap(Map.Entry::getKey, Map.Entry::getValue));
  }

  private static Object[] rowOf(AclBinding acl) {
    return new Object[] {
      Uuid.randomUuid().toString(),
      (int) acl.pattern().resourceType().code(),
      acl.pattern().name(),
      (int) acl.pattern().patternType().code(),
      acl.entry().principal(),
      acl.entry().host(),
      (int) acl.entry().operation().code(),
      (int) acl.entry().permissionType().code()
    };
  }

  private static AclBinding aclOf(ResultSet row) throws SQLException {
    return new AclBinding(
        new ResourcePattern(
            ResourceType.fromCode(row.getByte("resource_type")),
            row.getString("resource_name"),
            PatternType.fromCode(row.getByte("pattern_type"))),
        new AccessControlEntry(
            row.getString("principal"),
            row.getString("host"),
            AclOperation.fromCode(row.getByte("operation")),
            AclPermissionType.fromCode(row.getByte("permission"))));
  }
}
