package io.frazil.lakehouse.parquet;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.UUID;
import java.util.stream.Stream;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.data.GenericRecord;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.transforms.Transforms;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.types.Types.NestedField;
import org.apache.iceberg.util.DateTimeUtil;

/** Random schemas, specs and rows. Each column has its own share of nulls and of repeats. */
final class RandomRows {
  private static final List<Type> PRIMITIVES =
      Stream.of(
              "boolean int long float double date time timestamp timestamptz string string uuid"
                  .concat(" fixed[3] binary decimal(9,2) decimal(18,0) decimal(38,10)")
                  .split(" "))
          .<Type>map(Types::fromPrimitiveString)
          .toList();
  private static final String[] LETTERS = {"a", "b", "z", "\0", "é", "名", "\uffff", "😀"};
  private static final double[] EDGES = {
    0.0, -0.0, Double.NaN, Double.POSITIVE_INFINITY, Double.NEGATIVE_INFINITY, 1, -1
  };

  /** Values come from a pool of seeds, and a field may keep its state for many rows. */
  private record Habit(double nullShare, int pool, double stickiness) {}

  private final Random random;
  private final Map<Integer, Habit> habits = new HashMap<>();
  private final Map<Integer, Integer> lastSeeds = new HashMap<>();
  private int lastId;

  RandomRows(Random random) {
    this.random = random;
  }

  /** The first column, {@code row}, numbers the rows. */
  Schema schema() {
    var fields = new ArrayList<NestedField>();
    fields.add(NestedField.required(++lastId, "row", Types.IntegerType.get()));
    fields.addAll(fields(2 + random.nextInt(6), 4));
    return new Schema(fields);
  }

  PartitionSpec spec(Schema schema) {
    PartitionSpec.Builder spec = PartitionSpec.builderFor(schema);
    for (NestedField field : Rows.unrepeatedLeaves(schema)) {
      if (field.fieldId() == 1 || random.nextInt(4) != 0 || spec.build().fields().size() == 2) {
        continue;
      }
      String name = schema.findColumnName(field.fieldId());
      boolean fewValues = habit(field).pool() <= 5;
      if (fewValues && Transforms.day().canTransform(field.type())) {
        spec.day(name);
      } else if (fewValues && Transforms.truncate(2).canTransform(field.type()) && flip()) {
        spec.truncate(name, 2);
      } else if (fewValues && field.type().typeId() != Type.TypeID.UUID) {
        spec.identity(name);
      } else if (Transforms.bucket(3).canTransform(field.type())) {
        spec.bucket(name, 3);
      } else {
        spec.alwaysNull(name);
      }
    }
    return spec.build();
  }

  Record row(Schema schema, int number) {
    Record row = struct(schema.asStruct());
    row.set(0, number);
    return row;
  }

  private List<NestedField> fields(int count, int depth) {
    var fields = new ArrayList<NestedField>();
    for (int i = 0; i < count; i++) {
      int id = ++lastId;
      NestedField.Builder field = NestedField.builder().withId(id).withName("f" + id);
      fields.add(field.isOptional(random.nextInt(4) > 0).ofType(type(depth)).build());
    }
    return fields;
  }

  private Type type(int depth) {
    Type key = Types.StringType.get();
    return switch (depth == 0 ? -1 : random.nextInt(9)) {
      case 0, 1 -> Types.StructType.of(fields(1 + random.nextInt(3), depth - 1));
      case 2, 3 ->
          flip()
              ? Types.ListType.ofOptional(++lastId, type(depth - 1))
              : Types.ListType.ofRequired(++lastId, type(depth - 1));
      case 4 ->
          flip()
              ? Types.MapType.ofOptional(++lastId, ++lastId, key, type(depth - 1))
              : Types.MapType.ofRequired(++lastId, ++lastId, key, type(depth - 1));
      default -> PRIMITIVES.get(random.nextInt(PRIMITIVES.size()));
    };
  }

  private Record struct(Types.StructType type) {
    Record struct = GenericRecord.create(type);
    type.fields().forEach(field -> struct.setField(field.name(), value(field)));
    return struct;
  }

  private Object value(NestedField field) {
    Habit habit = habit(field);
    int seed =
        lastSeeds.compute(
            field.fieldId(),
            (id, last) -> {
              if (last != null && random.nextDouble() < habit.stickiness()) {
                return last;
              }
              boolean isNull = field.isOptional() && random.nextDouble() < habit.nullShare();
              return isNull ? -1 : random.nextInt(habit.pool());
            });
    Type type = field.type();
    if (seed < 0) {
      return null;
    }
    if (type.isPrimitiveType()) {
      return primitive(type, new Random(seed * 0x9E3779B97F4A7C15L + field.fieldId() * 7919L));
    }
    if (type.isStructType()) {
      return struct(type.asStructType());
    }
    List<NestedField> parts = type.asNestedType().fields();
    var list = new ArrayList<>();
    var map = new HashMap<>();
    for (int left = random.nextInt(4); left > 0; left--) {
      if (type.isListType()) {
        list.add(value(parts.get(0)));
      } else {
        map.put(value(parts.get(0)), value(parts.get(1)));
      }
    }
    return type.isListType() ? list : map;
  }

  private Habit habit(NestedField field) {
    return habits.computeIfAbsent(
        field.fieldId(),
        id ->
            new Habit(
                new double[] {0, 0, 0.1, 0.5, 0.95, 1}[random.nextInt(6)],
                new int[] {1, 3, 5, 40, 700, Integer.MAX_VALUE}[random.nextInt(6)],
                flip() ? 0 : 0.95));
  }

  private boolean flip() {
    return random.nextBoolean();
  }

  private static Object primitive(Type type, Random random) {
    long number = random.nextLong() >> random.nextInt(64);
    double real = random.nextInt(4) == 0 ? EDGES[random.nextInt(EDGES.length)] : number / 8.0;
    return switch (type.typeId()) {
      case BOOLEAN -> random.nextBoolean();
      case INTEGER -> (int) number;
      case LONG -> number;
      case FLOAT -> (float) real;
      case DOUBLE -> real;
      case DATE -> DateTimeUtil.dateFromDays((int) (number % 100_000));
      case TIME -> DateTimeUtil.timeFromMicros(Math.floorMod(number, 86_400_000_000L));
      case TIMESTAMP ->
          ((Types.TimestampType) type).shouldAdjustToUTC()
              ? DateTimeUtil.timestamptzFromMicros(number >> 10)
              : DateTimeUtil.timestampFromMicros(number >> 10);
      case STRING -> {
        var text = new StringBuilder();
        for (int left = random.nextInt(random.nextBoolean() ? 3 : 24); left > 0; left--) {
          text.append(LETTERS[random.nextInt(LETTERS.length)]);
        }
        yield text.toString();
      }
      case UUID -> new UUID(random.nextLong(), random.nextLong());
      case FIXED -> bytes(3, random);
      case BINARY -> ByteBuffer.wrap(bytes(random.nextInt(24), random));
      default -> {
        var decimal = (Types.DecimalType) type;
        var unscaled = new BigInteger(random.nextInt(3 * decimal.precision()), random);
        yield new BigDecimal(random.nextBoolean() ? unscaled : unscaled.negate(), decimal.scale());
      }
    };
  }

  private static byte[] bytes(int length, Random random) {
    byte[] bytes = new byte[length];
    random.nextBytes(bytes);
    return bytes;
  }
}
