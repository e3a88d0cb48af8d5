package io.frazil.testkit.aws;

import java.util.Optional;
import org.apache.iceberg.Schema;
import org.apache.iceberg.catalog.TableIdentifier;

/** The rules of Glue's Iceberg endpoint, for tables in a plain bucket. */
final class GlueDialect implements Dialect {
  static final String ARN_PREFIX = "arn:aws:glue:" + FakeAws.REGION + ":" + FakeAws.ACCOUNT;

  @Override
  public String signingName() {
    return "glue";
  }

  @Override
  public String warehouse() {
    return FakeAws.ACCOUNT;
  }

  @Override
  public String prefix() {
    return "catalogs/" + FakeAws.ACCOUNT;
  }

  /** An action must be allowed on its resource and on each one above that. */
  @Override
  public void authorize(Iam.Caller caller, Operation operation, String namespace, String table) {
    String action =
        switch (operation) {
          case CONFIG -> "glue:GetCatalog";
          case LIST_NAMESPACES -> "glue:GetDatabases";
          case CREATE_NAMESPACE -> "glue:CreateDatabase";
          case LOAD_NAMESPACE -> "glue:GetDatabase";
          case LIST_TABLES -> "glue:GetTables";
          case CREATE_TABLE -> "glue:CreateTable";
          case TABLE_EXISTS, LOAD_TABLE -> "glue:GetTable";
          case UPDATE_TABLE -> "glue:UpdateTable";
          case DROP_TABLE -> "glue:DeleteTable";
        };
    caller.needs(action, ARN_PREFIX + ":catalog");
    if (!namespace.isEmpty()) {
      caller.needs(action, ARN_PREFIX + ":database/" + namespace);
    }
    if (!table.isEmpty()) {
      caller.needs(action, ARN_PREFIX + ":table/" + namespace + "/" + table);
    }
  }

  @Override
  public void checkNamespace(String namespace) {
    checkName(namespace);
  }

  @Override
  public String locate(TableIdentifier name, Optional<String> requested) {
    checkName(name.name());
    return requested
        .filter(location -> location.startsWith("s3://"))
        .orElseThrow(() -> invalid("Location information cannot be null for an Iceberg table."));
  }

  @Override
  public void checkSchema(Optional<Schema> before, Schema after) {
    after.columns().forEach(column -> checkName(column.name()));
  }

  @Override
  public boolean purgesOnDrop() {
    return false;
  }

  @Override
  public Refusal throttling() {
    return new Refusal(400, "ThrottlingException", "Rate exceeded");
  }

  private static void checkName(String name) {
    if (!name.matches("\\P{Cntrl}{1,255}")) {
      throw invalid("A name has 1 to 255 characters on one line.");
    }
  }

  private static Refusal invalid(String message) {
    return new Refusal(400, "InvalidInputException", message);
  }
}
