package io.frazil.lakehouse;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;

/** Gives each test a site of its own. Records are {@code {"n":1}}, {@code {"n":2}} and so on. */
abstract class SiteTest {
  static final String BROKEN = "{\"n\":";

  Site site;

  @BeforeEach
  void openSite(@TempDir Path directory) throws IOException {
    site = new Site(directory);
  }

  @AfterEach
  void closeSite() {
    site.close();
  }

  static String[] numbered(int... numbers) {
    return Arrays.stream(numbers).mapToObj(n -> "{\"n\":" + n + "}").toArray(String[]::new);
  }

  void assertRows(String table, int... numbers) {
    assertThat(site.column(table, "n"))
        .containsExactlyInAnyOrderElementsOf(IntStream.of(numbers).asLongStream().boxed().toList());
  }

  void assertDeadLetters(String table, Long... offsets) {
    assertThat(site.column(table + "_dlq", "_kafka_offset"))
        .containsExactlyInAnyOrder((Object[]) offsets);
  }

  Node restart(Node node) {
    node.kill();
    node.close();
    return site.start(1);
  }
}
