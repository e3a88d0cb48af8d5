package io.frazil.lakehouse.schema;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.apache.iceberg.Schema;
import org.apache.iceberg.mapping.MappedField;
import org.apache.iceberg.mapping.MappedFields;
import org.apache.iceberg.mapping.MappingUtil;
import org.apache.iceberg.mapping.NameMapping;
import org.apache.iceberg.mapping.NameMappingParser;

/** Iceberg's own name mapping, by which a table reads imported files that carry no field ids. */
final class DefaultNameMapping {
  private DefaultNameMapping() {}

  /** Maps every column of {@code schema}, and keeps the old names that no column has taken. */
  static String extend(String mappingJson, Schema schema) {
    NameMapping old = NameMappingParser.fromJson(mappingJson);
    MappedFields current = MappingUtil.create(schema).asMappedFields();
    return NameMappingParser.toJson(NameMapping.of(withOldNames(current, old)));
  }

  private static MappedFields withOldNames(MappedFields current, NameMapping old) {
    List<MappedField> fields = new ArrayList<>();
    for (MappedField field : current.fields()) {
      Set<String> names = new HashSet<>(field.names());
      MappedField before = old.find(field.id());
      if (before != null) {
        before.names().stream().filter(name -> current.id(name) == null).forEach(names::add);
      }
      MappedFields nested = field.nestedMapping();
      fields.add(
          MappedField.of(field.id(), names, nested == null ? null : withOldNames(nested, old)));
    }
    return MappedFields.of(fields);
  }
}
