package io.frazil.lakehouse.pipeline;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Instant;
import java.util.concurrent.RejectedExecutionException;
import org.junit.jupiter.api.Test;

class SetbackTest {
  @Test
  void workThatAShutdownRejectedIsNoProblemOfTheTable() {
    Setback setback = new Setback();

    setback.failed(new RejectedExecutionException("pool terminated"), Instant.EPOCH);
    assertThat(setback.problem()).isEmpty();
    assertThat(setback.isWaiting(Instant.EPOCH)).isTrue();

    setback.failed(new IllegalStateException("access denied"), Instant.EPOCH);
    assertThat(setback.problem().orElseThrow()).contains("access denied");
  }
}
