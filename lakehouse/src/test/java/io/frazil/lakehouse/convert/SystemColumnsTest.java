package io.frazil.lakehouse.convert;

import static io.frazil.lakehouse.convert.TestRange.NOW;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.ByteBuffer;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Map;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.header.internals.RecordHeader;
import org.apache.kafka.common.record.internal.SimpleRecord;
import org.junit.jupiter.api.Test;

class SystemColumnsTest extends ConverterFixture {
  private static final byte[] EMPTY_OBJECT = bytes('{', '}');

  @Test
  void keysAndHeadersAreKeptInOrder() {
    Header[] headers = {
      new RecordHeader("h", bytes('b')),
      new RecordHeader("h", bytes(0xff)),
      new RecordHeader("n", null)
    };
    TestTopic topic = topic().commitEach(new SimpleRecord(NOW, "né".getBytes(UTF_8), EMPTY_OBJECT));
    assertThat(topic.columns()).isEmpty();

    topic.commit(new SimpleRecord(NOW, bytes(0, 0, 0, 5), null, headers));

    assertThat(topic.column("_kafka_key")).containsExactly("né", null);
    assertThat(topic.column("_kafka_key_bytes"))
        .containsExactly(null, ByteBuffer.wrap(bytes(0, 0, 0, 5)));
    List<Object> stored = topic.column("_kafka_headers");
    assertThat(stored.get(0)).isEqualTo(List.of());
    assertThat((List<?>) stored.get(1)).extracting("key").containsExactly("h", "h", "n");
    assertThat((List<?>) stored.get(1))
        .extracting("value")
        .containsExactly(ByteBuffer.wrap(bytes('b')), ByteBuffer.wrap(bytes(0xff)), null);
  }

  @Test
  void aHeaderKeyThatIsNotUtf8IsRepairedAndRescued() {
    Header[] headers = {new RecordHeader("~", null)};
    var range = new TestRange(3, 7, List.of(new SimpleRecord(NOW, null, EMPTY_OBJECT, headers)));
    TestTopic topic = topic();

    // Kafka's client cannot write such a key, so it is patched in once the batch is open.
    topic.commitRange(
        visitor ->
            range.forEach(
                (partition, record) -> {
                  record.bytes()[record.headerKeyStart(0)] = (byte) 0xff;
                  visitor.visit(partition, record);
                }));

    Map<?, ?> row = topic.rows().get(0);
    assertThat(row.get("_kafka_partition")).isEqualTo(3);
    assertThat(row.get("_kafka_offset")).isEqualTo(7L);
    assertThat(row.get("_kafka_headers")).hasToString("[{key=\uFFFD, value=null}]");
    assertThat(row.get("_rescued")).isEqualTo(json("{'#headers':[['/w==',null]]}"));
  }

  @Test
  void timestampsThatEnginesCannotHoldAreRescued() {
    TestTopic topic = topic();
    for (long millis : new long[] {NOW, -1, NOW * 1000, Long.MAX_VALUE}) {
      topic.commit(new SimpleRecord(millis, null, EMPTY_OBJECT));
    }

    assertThat(topic.column("_kafka_timestamp"))
        .containsExactly(Instant.ofEpochMilli(NOW).atOffset(ZoneOffset.UTC), null, null, null);
    assertThat(topic.rescued())
        .containsExactly(
            null,
            null,
            json("{'#timestamp':1800000000000000}"),
            json("{'#timestamp':9223372036854775807}"));
  }
}
