package io.frazil.lakehouse.rewrite;

import io.frazil.lakehouse.rules.TableRules;
import java.util.Optional;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.TypeUtil;

/** Why a column stays a long. */
public enum Refusal {
  PARTITION_COLUMN("the table is or was partitioned by it"),
  SORT_COLUMN("the table is sorted by it"),
  KEY_COLUMN("it is a key"),
  INEXACT_VALUE("it holds an integer that a double cannot"),
  TABLE_TOO_LARGE("the table is larger than " + TableRules.MAX_WIDENING_BYTES),
  FORMAT_VERSION_1("the table has Iceberg's format version 1");

  private final String reason;

  Refusal(String reason) {
    this.reason = reason;
  }

  /** Completes the sentence "The column cannot be widened because". */
  public String reason() {
    return reason;
  }

  /** What speaks against widening a column, as far as the table's metadata alone tells. */
  static Optional<Refusal> of(TableMetadata table, int fieldId) {
    if (table.formatVersion() < 2) {
      return Optional.of(FORMAT_VERSION_1);
    }
    if (table.specs().stream().anyMatch(spec -> !spec.getFieldsBySourceId(fieldId).isEmpty())) {
      return Optional.of(PARTITION_COLUMN);
    }
    if (table.sortOrder().fields().stream().anyMatch(field -> field.sourceId() == fieldId)) {
      return Optional.of(SORT_COLUMN);
    }
    Integer parentId = TypeUtil.indexParents(table.schema().asStruct()).get(fieldId);
    Type parent = parentId == null ? null : table.schema().findType(parentId);
    boolean mapKey = parent != null && parent.isMapType() && parent.asMapType().keyId() == fieldId;
    if (mapKey || table.schema().identifierFieldIds().contains(fieldId)) {
      return Optional.of(KEY_COLUMN);
    }
    return Optional.empty();
  }
}
