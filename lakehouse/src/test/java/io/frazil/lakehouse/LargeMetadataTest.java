package io.frazil.lakehouse;

import static org.assertj.core.api.Assertions.assertThat;

import io.frazil.catalog.profile.Profile;
import io.frazil.lakehouse.status.TableStatus.State;
import java.time.Duration;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** On a catalog that refuses metadata of over 200 KB, so that commits slow down from 100 KB. */
class LargeMetadataTest extends SiteTest {
  private Node node;

  @BeforeEach
  void start() {
    site.profile =
        Optional.of(
            new Profile(
                "Tiny", Optional.empty(), Optional.empty(), OptionalLong.of(200_000), Set.of()));
    node = site.start(1);
    node.commit("t", numbered(0)[0], BROKEN);
  }

  @Test
  void commitsLessOftenUntilTheMetadataShrinks() {
    pad("t", 110_000);
    Duration interval = Duration.ofMillis(node.status("t").upkeep().commitIntervalMillis());
    assertThat(interval).isBetween(Duration.ofMinutes(1), Duration.ofMinutes(4));
    assertThat(node.status("t").upkeep().warnings())
        .singleElement()
        .asString()
        .contains("only every");

    node.commit("t", numbered(1));
    node.commit("t", numbered(2));
    assertRows("t", 0, 1);
    runFor(interval);
    assertRows("t", 0, 1, 2);

    pad("t", 0);
    assertThat(node.status("t").upkeep().warnings()).isEmpty();
    assertThat(node.status("t").upkeep().commitIntervalMillis()).isEqualTo(10_000);
  }

  @Test
  void aLargeDeadLetterTableDoesNotSlowTheRows() {
    pad("t_dlq", 110_000);

    node.commit("t", numbered(1)[0], BROKEN);
    node.commit("t", numbered(2)[0], BROKEN);

    assertRows("t", 0, 1, 2);
    assertDeadLetters("t", 1L, 3L);
    assertThat(node.status("t").upkeep().warnings()).singleElement().asString().contains("t_dlq");
    runFor(Duration.ofMinutes(4));
    assertDeadLetters("t", 1L, 3L, 5L);
  }

  @Test
  void stopsShortOfTheLimitAndGoesOnByItself() {
    pad("t", 190_000);
    node = restart(node);

    node.commit("t", numbered(1));
    assertThat(node.status("t").state()).isEqualTo(State.STUCK);
    assertThat(node.status("t").reason()).contains("near the size at which Tiny refuses");
    assertRows("t", 0);

    pad("t", 0);
    assertRows("t", 0, 1);
    assertThat(node.status("t").state()).isEqualTo(State.RUNNING);
  }

  private void pad(String table, int bytes) {
    site.table(table).updateProperties().set("padding", "x".repeat(bytes)).commit();
    runFor(Duration.ofMinutes(7));
  }

  private void runFor(Duration time) {
    for (long second = 0; second < time.toSeconds(); second += 2) {
      site.clock.advance(Duration.ofMillis(1500));
      node.step();
    }
  }
}
