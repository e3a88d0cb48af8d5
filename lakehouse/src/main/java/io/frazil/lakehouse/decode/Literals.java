package io.frazil.lakehouse.decode;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.frazil.lakehouse.column.ValueColumn;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.util.Base64;
import java.util.UUID;
import java.util.concurrent.TimeUnit;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types.DecimalType;
import org.apache.iceberg.types.Types.FixedType;
import org.apache.iceberg.types.Types.TimestampType;
import org.apache.iceberg.util.DateTimeUtil;
import org.apache.iceberg.util.UUIDUtil;
import org.jspecify.annotations.Nullable;

/** Reads text as a declared type, exactly or not at all. */
public final class Literals {
  private static final int MAX_DECIMAL_CHARS = 100;
  private static final int NANOS_PER_MICRO = 1000;

  private Literals() {}

  /** A value for {@link #set}, or null if the text is not exactly one of that type. */
  public static @Nullable Object parse(Type type, String text) {
    try {
      return switch (type.typeId()) {
        case STRING -> ByteBuffer.wrap(text.getBytes(UTF_8));
        case INTEGER -> Integer.valueOf(text);
        case LONG -> Long.valueOf(text);
        case DECIMAL ->
            text.length() > MAX_DECIMAL_CHARS
                ? null
                : fit((DecimalType) type, new BigDecimal(text));
        case DATE -> days(LocalDate.parse(text));
        case TIME -> micros(LocalTime.parse(text));
        case TIMESTAMP -> micros(instant((TimestampType) type, text.replace(' ', 'T')));
        case UUID -> uuid(text);
        case BINARY, FIXED -> bytes(type, Base64.getDecoder().decode(text));
        default -> null;
      };
    } catch (DateTimeException | IllegalArgumentException e) {
      return null;
    }
  }

  /** Writes what {@link #parse} gave for the column's type. */
  public static void set(ValueColumn column, Object value) {
    if (value instanceof Integer number) {
      column.setInt(number);
    } else if (value instanceof Long number) {
      column.setLong(number);
    } else if (value instanceof BigDecimal number) {
      column.setDecimal(number);
    } else {
      ByteBuffer bytes = (ByteBuffer) value;
      column.setBytes(bytes.array(), bytes.arrayOffset(), bytes.limit());
    }
  }

  /** The number without trailing zeros, or null if the type cannot hold it. */
  public static @Nullable BigDecimal fit(DecimalType type, BigDecimal number) {
    long wholeDigits = number.signum() == 0 ? 0 : (long) number.precision() - number.scale();
    if (wholeDigits > type.precision() - type.scale()) {
      return null;
    }
    BigDecimal stripped = number.stripTrailingZeros();
    return stripped.scale() > type.scale() ? null : stripped;
  }

  /** A column with a zone wants an offset and one without wants none, since we guess no zone. */
  private static Instant instant(TimestampType type, String text) {
    return type.shouldAdjustToUTC()
        ? OffsetDateTime.parse(text).toInstant()
        : LocalDateTime.parse(text).toInstant(ZoneOffset.UTC);
  }

  private static @Nullable Integer days(LocalDate date) {
    boolean fits = Timestamps.isPortable(TimeUnit.DAYS.toSeconds(date.toEpochDay()));
    return fits ? DateTimeUtil.daysFromDate(date) : null;
  }

  private static @Nullable Long micros(LocalTime time) {
    long nanos = time.toNanoOfDay();
    return nanos % NANOS_PER_MICRO == 0 ? nanos / NANOS_PER_MICRO : null;
  }

  private static @Nullable Long micros(Instant time) {
    boolean fits =
        time.getNano() % NANOS_PER_MICRO == 0 && Timestamps.isPortable(time.getEpochSecond());
    return fits
        ? TimeUnit.SECONDS.toMicros(time.getEpochSecond()) + time.getNano() / NANOS_PER_MICRO
        : null;
  }

  /** Java also reads "1-2-3-4-5" as a UUID. */
  private static @Nullable ByteBuffer uuid(String text) {
    UUID uuid = UUID.fromString(text);
    return uuid.toString().equalsIgnoreCase(text) ? ByteBuffer.wrap(UUIDUtil.convert(uuid)) : null;
  }

  private static @Nullable ByteBuffer bytes(Type type, byte[] bytes) {
    boolean fits = !(type instanceof FixedType fixed) || fixed.length() == bytes.length;
    return fits ? ByteBuffer.wrap(bytes) : null;
  }
}
