package io.frazil.testkit.aws;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.frazil.testkit.S3Server;
import java.net.URLEncoder;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.regex.Pattern;
import org.apache.iceberg.Schema;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.types.TypeUtil;
import org.apache.iceberg.types.Types.NestedField;

/** The rules of S3 Tables. */
record S3TablesDialect(String warehouse, TableStore store) implements Dialect {
  private static final Pattern NAME = Pattern.compile("[a-z0-9][a-z0-9_]{0,254}");

  @Override
  public String signingName() {
    return "s3tables";
  }

  @Override
  public String prefix() {
    return URLEncoder.encode(warehouse, UTF_8);
  }

  @Override
  public void authorize(Iam.Caller caller, Operation operation, String namespace, String table) {
    String arn = tableArn(namespace, table);
    switch (operation) {
      case CONFIG -> caller.needs("s3tables:GetTableBucket", warehouse);
      case LIST_NAMESPACES -> caller.needs("s3tables:ListNamespaces", warehouse);
      case CREATE_NAMESPACE -> caller.needs("s3tables:CreateNamespace", warehouse);
      case LOAD_NAMESPACE -> caller.needs("s3tables:GetNamespace", warehouse);
      case LIST_TABLES -> caller.needs("s3tables:ListTables", warehouse);
      case TABLE_EXISTS -> caller.needs("s3tables:GetTable", arn);
      case DROP_TABLE -> caller.needs("s3tables:DeleteTable", arn);
      case CREATE_TABLE -> {
        caller.needs("s3tables:CreateTable", warehouse);
        caller.needs("s3tables:PutTableData", arn);
      }
      case LOAD_TABLE -> {
        caller.needs("s3tables:GetTableMetadataLocation", arn);
        caller.needs("s3tables:GetTableData", arn);
      }
      case UPDATE_TABLE -> {
        caller.needs("s3tables:UpdateTableMetadataLocation", arn);
        caller.needs("s3tables:PutTableData", arn);
        caller.needs("s3tables:GetTableData", arn);
      }
    }
  }

  /** A table's ARN holds its id, and never its name. */
  String tableArn(String namespace, String table) {
    return warehouse
        + "/table/"
        + store.all().stream()
            .filter(stored -> stored.name.toString().equals(namespace + "." + table))
            .map(stored -> stored.metadata.location().replaceAll("^s3://|--table-s3$", ""))
            .findAny()
            .orElse("none");
  }

  @Override
  public void checkNamespace(String namespace) {
    if (!NAME.matcher(namespace).matches() || namespace.startsWith("aws")) {
      throw Refusal.badRequest("The specified namespace name is not valid.");
    }
  }

  @Override
  public String locate(TableIdentifier name, Optional<String> requested) {
    if (!NAME.matcher(name.name()).matches()) {
      throw Refusal.badRequest("The specified table name is not valid.");
    } else if (requested.isPresent()) {
      throw Refusal.badRequest("A table's location cannot be specified.");
    }
    return "s3://" + S3Server.shared().newBucket(UUID.randomUUID() + ObjectGuard.TABLE_SUFFIX);
  }

  @Override
  public void checkSchema(Optional<Schema> before, Schema after) {
    Map<Integer, Integer> parents = TypeUtil.indexParents(after.asStruct());
    for (NestedField field : TypeUtil.indexById(after.asStruct()).values()) {
      // The service accepts this, and then hides the table from Athena.
      if (!field.name().equals(field.name().toLowerCase(Locale.ROOT))) {
        throw Refusal.badRequest("The column " + field.name() + " has a capital.");
      }
      Integer parent = parents.get(field.fieldId());
      if (field.isRequired()
          && before.isPresent()
          && before.get().findField(field.fieldId()) == null
          && (parent == null || before.get().findField(parent) != null)) {
        throw Refusal.badRequest("The specified metadata is not valid.");
      }
    }
  }

  @Override
  public boolean purgesOnDrop() {
    return true;
  }

  @Override
  public Refusal throttling() {
    return new Refusal(429, "TooManyRequestsException", "Too many requests.");
  }
}
