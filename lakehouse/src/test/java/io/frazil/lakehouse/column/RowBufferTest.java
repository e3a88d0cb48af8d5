package io.frazil.lakehouse.column;

import static org.apache.iceberg.types.Types.NestedField.optional;
import static org.apache.iceberg.types.Types.NestedField.required;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import org.apache.iceberg.Schema;
import org.apache.iceberg.types.Types;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What the buffer refuses. What it accepts is read back from files in the parquet package. */
class RowBufferTest {
  private static final Schema SCHEMA =
      new Schema(
          optional(1, "count", Types.LongType.get()),
          optional(2, "price", Types.DecimalType.of(4, 2)),
          optional(3, "uuid", Types.UUIDType.get()),
          optional(4, "blob", Types.BinaryType.get()),
          optional(5, "list", Types.ListType.ofRequired(6, Types.LongType.get())),
          optional(7, "user", Types.StructType.of(required(8, "id", Types.LongType.get()))));

  private final List<Integer> drained = new ArrayList<>();
  private final RowBuffer rows =
      new RowBuffer(SCHEMA, 1 << 20, buffer -> drained.add(buffer.rowCount()));

  @Test
  void refusesASecondValueForAField() {
    rows.beginRow();
    value(1).setLong(1);
    assertThatThrownBy(() -> value(1).setLong(2)).hasMessageContaining("count: it is already set");
  }

  @Test
  void refusesAValueOfAnotherType() {
    rows.beginRow();
    assertThatThrownBy(() -> value(1).setDouble(1)).hasMessageContaining("count is a long");
    assertThatThrownBy(() -> value(3).setBytes(new byte[15], 0, 15))
        .hasMessageContaining("15 bytes");
    assertThat(value(1).isSet()).isFalse();
  }

  @ParameterizedTest
  @ValueSource(strings = {"100", "0.001", "-99.991", "1e999999999", "1e-999999999"})
  void refusesADecimalThatWouldChange(String decimal) {
    rows.beginRow();
    assertThatThrownBy(() -> value(2).setDecimal(new BigDecimal(decimal)))
        .isInstanceOf(ArithmeticException.class);
  }

  @Test
  void rescalesADecimalThatFits() {
    rows.beginRow();
    value(2).setDecimal(new BigDecimal("-99.5000"));
    assertThat(rows.newReaders().get(1).value(0)).isEqualTo(-9950);
  }

  @Test
  void aRequiredFieldIsOwedOnlyWhereItsParentIsPresent() {
    rows.beginRow();
    assertThat(rows.missingRequiredField()).isEmpty();

    ((StructColumn) rows.column(7)).begin();
    assertThat(rows.missingRequiredField()).hasValue("user.id");
    assertThatThrownBy(rows::endRow).hasMessageContaining("user.id");

    value(8).setLong(1);
    var list = (ListColumn) rows.column(5);
    list.begin();
    list.nextElement();
    assertThat(rows.missingRequiredField()).hasValue("list.element");

    rows.dropRow();
    rows.beginRow();
    assertThat(rows.missingRequiredField()).isEmpty();
  }

  @Test
  void drainsWhenFullEvenOfDroppedRows() {
    rows.beginRow();
    rows.endRow();
    rows.beginRow();
    value(4).setBytes(new byte[2 << 20], 0, 2 << 20);
    assertThat(drained).isEmpty();

    rows.dropRow();

    assertThat(drained).containsExactly(1);
    assertThat(rows.rowCount()).isZero();
  }

  private ValueColumn value(int fieldId) {
    return (ValueColumn) rows.column(fieldId);
  }
}
