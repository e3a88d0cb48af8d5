package io.frazil.lakehouse.parquet;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.frazil.lakehouse.column.Column;
import io.frazil.lakehouse.column.ListColumn;
import io.frazil.lakehouse.column.MapColumn;
import io.frazil.lakehouse.column.RowBuffer;
import io.frazil.lakehouse.column.StructColumn;
import io.frazil.lakehouse.column.ValueColumn;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.UUID;
import org.apache.iceberg.AppendFiles;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.data.GenericRecord;
import org.apache.iceberg.data.IcebergGenerics;
import org.apache.iceberg.data.InternalRecordWrapper;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.data.parquet.GenericParquetWriter;
import org.apache.iceberg.io.DataWriter;
import org.apache.iceberg.parquet.Parquet;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types.NestedField;
import org.apache.iceberg.types.Types.StructType;
import org.apache.iceberg.util.ByteBuffers;
import org.apache.iceberg.util.UUIDUtil;

/** Moves Iceberg's generic records into and out of tables. */
public final class Rows {
  private Rows() {}

  public static Record of(StructType type, Object... values) {
    Record record = GenericRecord.create(type);
    for (int i = 0; i < values.length; i++) {
      record.set(i, values[i]);
    }
    return record;
  }

  /** Writes and commits the rows through our own writer. */
  public static List<DataFile> append(Table table, List<Record> rows) {
    try (var writer = new DataFileWriter(table, table.schema())) {
      rows.forEach(row -> add(writer.rows(), row));
      return commit(table, writer.finish());
    }
  }

  static List<DataFile> commit(Table table, List<DataFile> files) {
    AppendFiles append = table.newAppend();
    files.forEach(append::appendFile);
    append.commit();
    return files;
  }

  static void add(RowBuffer buffer, Record row) {
    buffer.beginRow();
    for (Column column : buffer.fields()) {
      write(column, row.getField(column.field().name()), null);
    }
    buffer.endRow();
  }

  /** Each row as nested lists and maps that compare by value. */
  public static List<Object> read(Table table) {
    return read(IcebergGenerics.read(table));
  }

  public static List<Object> read(IcebergGenerics.ScanBuilder scan) {
    try (var records = scan.build()) {
      var rows = new ArrayList<>();
      records.forEach(record -> rows.add(comparable(record)));
      return rows;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  static Object comparable(Object value) {
    var items = new ArrayList<>();
    if (value instanceof Record record) {
      for (int i = 0; i < record.size(); i++) {
        items.add(comparable(record.get(i)));
      }
      return items;
    }
    if (value instanceof List<?> list) {
      list.forEach(element -> items.add(comparable(element)));
      return items;
    }
    if (value instanceof Map<?, ?> map) {
      var entries = new HashMap<>();
      map.forEach((key, mapped) -> entries.put(comparable(key), comparable(mapped)));
      return entries;
    }
    return value instanceof byte[] bytes ? ByteBuffer.wrap(bytes) : value;
  }

  /** What Iceberg's own writer makes of the rows of one partition. */
  static DataFile writeWithIceberg(Table table, DataFile like, List<Record> rows)
      throws IOException {
    DataWriter<Record> writer =
        Parquet.writeData(table.io().newOutputFile(like.location() + ".reference.parquet"))
            .forTable(table)
            .withPartition(like.partition())
            .createWriterFunc(GenericParquetWriter::create)
            .build();
    try (writer) {
      rows.forEach(writer::write);
    }
    table.io().deleteFile(writer.toDataFile().location());
    return writer.toDataFile();
  }

  static List<NestedField> unrepeatedLeaves(Schema schema) {
    var leaves = new ArrayList<NestedField>();
    var open = new ArrayList<>(schema.columns());
    while (!open.isEmpty()) {
      NestedField field = open.remove(0);
      if (field.type().isStructType()) {
        open.addAll(field.type().asStructType().fields());
      } else if (field.type().isPrimitiveType()) {
        leaves.add(field);
      }
    }
    return leaves;
  }

  /** With {@code disorder}, fields come in any order, and some are taken back and set again. */
  static void writeFields(List<Column> columns, Record struct, Random disorder) {
    var order = new ArrayList<>(columns);
    if (disorder != null) {
      Collections.shuffle(order, disorder);
    }
    for (Column column : order) {
      Object value = struct.getField(column.field().name());
      if (disorder != null && disorder.nextInt(20) == 0) {
        write(column, value, disorder);
        column.unset();
      }
      write(column, value, disorder);
      if (column.isSet() != (value != null)) {
        throw new AssertionError(column.field() + " misreports whether it is set");
      }
    }
  }

  private static void write(Column column, Object value, Random disorder) {
    if (value == null) {
      return;
    }
    if (column instanceof StructColumn struct) {
      struct.begin();
      writeFields(struct.fields(), (Record) value, disorder);
    } else if (column instanceof ListColumn list) {
      list.begin();
      for (Object element : (List<?>) value) {
        list.nextElement();
        write(list.element(), element, disorder);
      }
    } else if (column instanceof MapColumn map) {
      map.begin();
      for (Map.Entry<?, ?> entry : ((Map<?, ?>) value).entrySet()) {
        map.nextEntry();
        write(map.value(), entry.getValue(), disorder);
        write(map.key(), entry.getKey(), disorder);
      }
    } else {
      writeValue((ValueColumn) column, value);
    }
  }

  private static void writeValue(ValueColumn column, Object generic) {
    Type type = column.field().type();
    Object value =
        switch (type.typeId()) {
          case DATE, TIME, TIMESTAMP -> {
            var holder = StructType.of(column.field());
            yield new InternalRecordWrapper(holder).wrap(of(holder, generic)).get(0, Object.class);
          }
          default -> generic;
        };
    switch (type.typeId()) {
      case BOOLEAN -> column.setBoolean((Boolean) value);
      case INTEGER, DATE -> column.setInt((Integer) value);
      case LONG, TIME, TIMESTAMP -> column.setLong((Long) value);
      case FLOAT -> column.setFloat((Float) value);
      case DOUBLE -> column.setDouble((Double) value);
      case DECIMAL -> column.setDecimal((BigDecimal) value);
      case STRING -> writeSlice(column, ((String) value).getBytes(UTF_8));
      case UUID -> writeSlice(column, UUIDUtil.convert((UUID) value));
      case BINARY -> writeSlice(column, ByteBuffers.toByteArray((ByteBuffer) value));
      default -> writeSlice(column, (byte[]) value);
    }
  }

  private static void writeSlice(ValueColumn column, byte[] value) {
    byte[] padded = new byte[value.length + 1];
    System.arraycopy(value, 0, padded, 1, value.length);
    column.setBytes(padded, 1, value.length);
  }
}
