package io.frazil.broker.check;

import io.frazil.catalog.CatalogConfig;
import io.frazil.catalog.aws.AwsCatalogs;
import io.frazil.catalog.profile.Profile;
import io.frazil.wal.store.StoreConfig;

/** The IAM actions behind each check, for when a refusal does not name them. */
record AwsNeeds(StoreConfig store, CatalogConfig catalog, String namespace) {
  private static final Needs STORAGE = Needs.settings("storage.url and storage.s3.*");
  private static final Needs CATALOG =
      Needs.settings("catalog.uri, catalog.warehouse and the catalog's credentials");

  Needs onBucket(String action) {
    return inStorage("", action);
  }

  Needs onObjects(String... actions) {
    return inStorage(store.url().getPath().replaceFirst("/*$", "/*"), actions);
  }

  /** S3 uses the key with the caller's rights. */
  Needs onContent(String action, String... keyActions) {
    Needs needs = onObjects(action);
    return store.kmsKey().map(key -> needs.and(key, keyActions)).orElse(needs);
  }

  private Needs inStorage(String path, String... actions) {
    String bucket = store.url().getAuthority();
    if (!store.isS3()) {
      return Needs.settings("storage.url or data.dir");
    }
    return store.isDirectoryBucket()
        ? STORAGE.and("arn:aws:s3express:*:*:bucket/" + bucket, "s3express:CreateSession")
        : STORAGE.and("arn:aws:s3:::" + bucket + path, actions);
  }

  Needs toConnect() {
    return onGlue("glue:GetCatalog");
  }

  Needs toCreateNamespace() {
    return isS3Tables()
        ? CATALOG.and(tableBucket(), "s3tables:CreateNamespace")
        : onGlue("glue:CreateDatabase");
  }

  Needs toCreateTable() {
    return isS3Tables()
        ? CATALOG.and(tableBucket(), "s3tables:CreateTable").and(tables(), "s3tables:PutTableData")
        : onGlue("glue:CreateTable");
  }

  Needs toLoadTable() {
    return onTables("glue:GetTable", "s3tables:GetTableMetadataLocation", "s3tables:GetTableData");
  }

  Needs toCommit() {
    return onTables("glue:UpdateTable", "s3tables:UpdateTableMetadataLocation");
  }

  Needs toDropTable() {
    return onTables("glue:DeleteTable", "s3tables:DeleteTable");
  }

  Needs toMaintain(String action) {
    return CATALOG.and(tables(), action);
  }

  Needs toWriteFiles(String tableLocation) {
    return onFiles(tableLocation, "s3:PutObject", "s3tables:PutTableData");
  }

  Needs toReadFiles(String tableLocation) {
    return onFiles(tableLocation, "s3:GetObject", "s3tables:GetTableData");
  }

  private Needs onFiles(String tableLocation, String inBucket, String inTableBucket) {
    Needs needs = Needs.settings("storage.s3.* and catalog.s3.*");
    if (catalog.profile().has(Profile.Trait.OWNS_FILES)) {
      return needs.and(isS3Tables() ? tables() : "the tables of the table bucket", inTableBucket);
    }
    return tableLocation.startsWith("s3")
        ? needs.and("arn:aws:s3:::" + tableLocation.split("/", -1)[2] + "/*", inBucket)
        : Needs.settings("the permissions of " + tableLocation);
  }

  private Needs onTables(String glueAction, String... s3TablesActions) {
    return isS3Tables() ? CATALOG.and(tables(), s3TablesActions) : onGlue(glueAction);
  }

  /** Glue wants an action allowed on a resource and on each one above it. */
  private Needs onGlue(String action) {
    if (catalog.profile().signingName().filter("glue"::equals).isEmpty()) {
      return catalog.uri().isPresent() ? CATALOG : STORAGE;
    }
    String account = catalog.properties().getOrDefault("warehouse", "*").split(":", -1)[0];
    String prefix =
        "arn:aws:glue:%s:%s:"
            .formatted(catalog.properties().get(AwsCatalogs.SIGNING_REGION), account);
    return CATALOG.and(
        "%1$scatalog, %1$sdatabase/%2$s and %1$stable/%2$s/*".formatted(prefix, namespace), action);
  }

  private boolean isS3Tables() {
    return catalog.profile().equals(Profile.S3_TABLES);
  }

  private String tableBucket() {
    return catalog.properties().getOrDefault("warehouse", "");
  }

  private String tables() {
    return tableBucket() + "/table/*";
  }
}
