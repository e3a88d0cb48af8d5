package io.frazil.lakehouse.convert;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class ConcurrentEvolutionTest extends ConverterFixture {
  @Test
  void aBrokerThatLosesTheRaceUsesTheWinnersColumns() {
    TestTopic loser = topic();
    var winner = new TestTopic(loadAgain(loser.table), Map.of(), true);
    var range =
        new TestRange(1, 9, List.of(TestRange.record(json("{'a-b':1,'x':'text','a b':2}"))));

    loser.commitRange(duringFirstPass(range, () -> winner.commit(json("{'a b':3,'x':4}"))));

    assertThat(loser.columns()).isEqualTo("a_b long, x long, a_b_2 long, _rescued string");
    assertThat(loser.column("a_b")).containsExactly(3L, 2L);
    assertThat(loser.column("a_b_2")).containsExactly(null, 1L);
    assertThat(loser.rescued()).containsExactly(null, json("{'x':'text'}"));
  }

  @Test
  void aCommitOfDataMeanwhileIsKeptAndCostsNoPass() {
    TestTopic topic = topic();
    var other = new TestTopic(loadAgain(topic.table), Map.of(), true);
    var range = new TestRange(1, 9, List.of(TestRange.record(json("{'a':1}"))));

    topic.commitRange(duringFirstPass(range, () -> other.commit("{}")));

    assertThat(range.passes).isEqualTo(2);
    assertThat(topic.column("a")).containsExactly(null, 1L);
  }

  @Test
  void manyBrokersAtOnceEachFindTheirValues() throws Exception {
    TestTopic topic = topic();
    List<String> keys = List.of("k a", "k-a", "k.a", "k:a", "k/a");
    List<Callable<Conversion>> brokers =
        IntStream.range(0, keys.size())
            .<Callable<Conversion>>mapToObj(
                i -> {
                  var broker = new TestTopic(loadAgain(topic.table), Map.of(), true);
                  String value = json("{'%s':%d,'s':{'f%d':%d}}").formatted(keys.get(i), i, i, i);
                  return () ->
                      broker.convert(new TestRange(i, i, List.of(TestRange.record(value))));
                })
            .toList();
    ExecutorService threads = Executors.newFixedThreadPool(keys.size());
    try {
      for (Future<Conversion> conversion : threads.invokeAll(brokers)) {
        topic.table.refresh();
        topic.append(conversion.get().files());
      }
    } finally {
      threads.shutdown();
    }

    List<Map<?, ?>> rows = topic.rows();
    assertThat(topic.table.schema().columns()).hasSize(5 + keys.size() + 1);
    for (long i = 0; i < keys.size(); i++) {
      Map<?, ?> row = rows.get((int) i);
      assertThat(((Map<?, ?>) row.get("s")).get("f" + i)).isEqualTo(i);
      assertThat(row.entrySet())
          .filteredOn(e -> e.getKey().toString().startsWith("k_a") && e.getValue() != null)
          .<Object>map(Map.Entry::getValue)
          .containsExactly(i);
    }
  }

  private static RecordRange duringFirstPass(TestRange range, Runnable interference) {
    return visitor -> {
      range.forEach(visitor);
      if (range.passes == 1) {
        interference.run();
      }
    };
  }
}
