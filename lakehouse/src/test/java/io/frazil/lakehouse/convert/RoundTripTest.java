package io.frazil.lakehouse.convert;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Random documents, seeded by each test's argument. */
class RoundTripTest extends ConverterFixture {
  private static final Map<String, String> KEYS_BY_COLUMN =
      Map.of(
          "a", "a", "b", "B", "a_b", "a.b", "_", "", "名", "名", "x_0_", "x[0]", "element",
          "element");

  private static final List<String> SCALARS =
      Stream.of(
              "null true false 0 -0 7 1.0 1e3 2.5 -0.125 0.30000000000000004 9007199254740993",
              "123456789012345678901234 1e999 3.14159265358979323846 99999999999999.99",
              "'' '7' 'plain-text-of-some-length' 'é\\n\\'\\\\' '\\ud83d\\ude00' '\\udc00'")
          .flatMap(line -> Stream.of(json(line).split(" ")))
          .toList();

  @ParameterizedTest
  @ValueSource(longs = {1, 2, 3, 4, 5, 6, 7, 8})
  void everyValueCanBeRebuiltFromItsRow(long seed) throws IOException {
    var random = new Random(seed);
    TestTopic topic = topic(Map.of("table.max.columns", seed % 2 == 0 ? "12" : "2000"));
    List<String> sent = new ArrayList<>();
    for (int size : new int[] {1, 2, 5, 150}) {
      List<String> documents = Stream.generate(() -> object(random, 4)).limit(size).toList();
      topic.commit(documents.toArray());
      sent.addAll(documents);
    }

    List<Map<?, ?>> rows = topic.rows();

    assertThat(rows).hasSameSizeAs(sent);
    for (int i = 0; i < sent.size(); i++) {
      assertThat(RebuiltDocument.of(rows.get(i), KEYS_BY_COLUMN))
          .as(sent.get(i))
          .isEqualTo(RebuiltDocument.of(sent.get(i)));
    }
  }

  @ParameterizedTest
  @ValueSource(longs = {1, 2, 3})
  void damagedDocumentsBecomeRowsOrDeadLetters(long seed) {
    var random = new Random(seed);
    byte[] damage =
        bytes('{', '}', '[', ']', '"', '\\', ',', ':', '-', '.', 'e', '0', 'u', ' ', 0, 0xc3, 0xff);
    Object[] values = new Object[3000];
    for (int i = 0; i < values.length; i++) {
      byte[] value = object(random, 2).getBytes(UTF_8);
      value[random.nextInt(value.length)] = damage[random.nextInt(damage.length)];
      values[i] = value;
    }
    TestTopic topic = topic(Map.of("table.max.columns", "40"));

    Conversion conversion = topic.commit(values);

    assertThat(conversion.deadLetters().count()).isBetween(1000L, 2900L);
    assertThat(topic.rows()).hasSize((int) conversion.rows());
  }

  private static String object(Random random, int depth) {
    var keys = new ArrayList<>(KEYS_BY_COLUMN.values().stream().sorted().toList());
    Collections.shuffle(keys, random);
    String space = random.nextInt(4) == 0 ? " \n" : "";
    return keys.stream()
        .limit(random.nextInt(5))
        .map(key -> '"' + key + '"' + space + ":" + space + value(random, depth - 1))
        .collect(Collectors.joining(space + ",", "{", space + "}"));
  }

  private static String value(Random random, int depth) {
    return switch (depth == 0 ? -1 : random.nextInt(4)) {
      case 0 -> object(random, depth);
      case 1 ->
          Stream.generate(() -> value(random, depth - 1))
              .limit(random.nextInt(4))
              .collect(Collectors.joining(",", "[", "]"));
      default -> SCALARS.get(random.nextInt(SCALARS.size()));
    };
  }
}
