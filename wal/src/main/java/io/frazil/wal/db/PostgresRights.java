package io.frazil.wal.db;

import java.util.List;
import org.jdbi.v3.core.Handle;

/** Asks PostgreSQL what its user may do, and says which statement would grant the rest. */
final class PostgresRights {
  private PostgresRights() {}

  static void require(Handle handle, boolean migrating) {
    if (text(handle, "current_setting('transaction_read_only')").equals("on")) {
      throw new DatabaseException("The database is read-only. Point metadata.url at the primary.");
    }
    String user = text(handle, "quote_ident(current_user)");
    String schema = text(handle, "coalesce(quote_ident(current_schema()), '')");
    if (schema.isEmpty()) {
      throw new DatabaseException(
          "%s has no schema to work in. Create the one that metadata.url names, and GRANT USAGE, CREATE on it."
              .formatted(user));
    }
    if (text(handle, "has_schema_privilege(current_schema(), 'CREATE')::text").equals("false")) {
      throw new DatabaseException(
          "%s may not create tables. Run: GRANT CREATE ON SCHEMA %s TO %s"
              .formatted(user, schema, user));
    }
    List<String> closed =
        tables(
            handle,
            "EXISTS (SELECT FROM unnest(ARRAY['SELECT', 'INSERT', 'UPDATE', 'DELETE']) AS needed"
                + " WHERE NOT has_table_privilege(oid, needed))");
    if (!closed.isEmpty()) {
      throw new DatabaseException(
          "%s may not read and write the table %s. Run: GRANT SELECT, INSERT, UPDATE, DELETE ON ALL TABLES IN SCHEMA %s TO %s"
              .formatted(user, closed.get(0), schema, user));
    }
    List<String> foreign = tables(handle, "NOT pg_has_role(relowner, 'USAGE')");
    if (migrating && !foreign.isEmpty()) {
      throw new DatabaseException(
          "%s must own the tables to migrate them. Run, for each: ALTER TABLE %s OWNER TO %s"
              .formatted(user, foreign.get(0), user));
    }
  }

  private static String text(Handle handle, String expression) {
    return handle.select("SELECT " + expression).mapTo(String.class).one();
  }

  private static List<String> tables(Handle handle, String condition) {
    return handle
        .select(
            "SELECT quote_ident(relname) FROM pg_class WHERE relkind = 'r' AND relnamespace ="
                + " (SELECT oid FROM pg_namespace WHERE nspname = current_schema()) AND "
                + condition
                + " ORDER BY 1")
        .mapTo(String.class)
        .list();
  }
}
