package io.frazil.catalog.files;

import org.apache.iceberg.HasTableOperations;
import org.apache.iceberg.Table;
import software.amazon.awssdk.services.s3.model.S3Exception;

/** Looks for a table's files without the right to list them. */
public final class StoredFiles {
  private StoredFiles() {}

  /**
   * S3 tells whoever may not list a bucket that a missing key is forbidden. So a forbidden file is
   * missing if the table's metadata file can be seen, and otherwise the refusal is thrown.
   */
  public static boolean exists(Table table, String location) {
    try {
      return table.io().newInputFile(location).exists();
    } catch (S3Exception e) {
      String known = ((HasTableOperations) table).operations().current().metadataFileLocation();
      if (e.statusCode() == 403 && table.io().newInputFile(known).exists()) {
        return false;
      }
      throw e;
    }
  }
}
