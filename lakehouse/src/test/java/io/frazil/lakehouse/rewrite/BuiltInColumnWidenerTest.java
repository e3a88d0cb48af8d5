package io.frazil.lakehouse.rewrite;

import io.frazil.catalog.Catalogs;
import java.nio.file.Path;
import org.apache.iceberg.catalog.Catalog;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.io.TempDir;

class BuiltInColumnWidenerTest extends ColumnWidenerContract {
  private static Catalogs catalogs;

  @BeforeAll
  static void open(@TempDir Path directory) {
    catalogs = Catalogs.inDirectory(directory);
  }

  @AfterAll
  static void close() {
    catalogs.close();
  }

  @Override
  Catalog catalog() {
    return catalogs.catalog();
  }
}
