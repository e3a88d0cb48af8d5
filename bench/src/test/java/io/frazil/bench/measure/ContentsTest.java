package io.frazil.bench.measure;

import static org.apache.iceberg.types.Types.NestedField.optional;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Map;
import org.apache.iceberg.Schema;
import org.apache.iceberg.data.GenericRecord;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.types.Types;
import org.junit.jupiter.api.Test;

class ContentsTest {
  @Test
  void aRowHashesLikeItsJson() {
    Schema schema =
        new Schema(
            optional(1, "price", Types.DoubleType.get()),
            optional(2, "id", Types.LongType.get()),
            optional(3, "coupon", Types.StringType.get()));
    Record row = GenericRecord.create(schema).copy("id", 7L, "price", 2.5);

    assertThat(Contents.hash(row)).isEqualTo(Contents.hash(Map.of("id", 7, "price", 2.5)));
  }

  @Test
  void changedMovedAndMissingValuesShow() {
    List<Map<String, ?>> records =
        List.of(
            Map.of("a", 1, "b", 2),
            Map.of("a", 2, "b", 1),
            Map.of("a", 1.5, "b", 2),
            Map.of("a", "1", "b", 2),
            Map.of("a", 1),
            Map.of("a", List.of(1, 2)),
            Map.of("a", List.of(2, 1)));

    assertThat(records.stream().map(Contents::hash)).doesNotHaveDuplicates();
  }
}
