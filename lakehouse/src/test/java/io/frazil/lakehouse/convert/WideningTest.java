package io.frazil.lakehouse.convert;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class WideningTest extends ConverterFixture {
  @Test
  void aFractionWidensOldAndNewRowsAtAnyDepth() {
    String shape = json("{'temp':%1$s,'s':{'temp':%1$s},'l':[%1$s]}");
    TestTopic topic =
        topic().commitEach(shape.formatted(20), shape.formatted(20.5), shape.formatted(3));

    assertThat(topic.columns()).isEqualTo("temp double, s struct<temp double>, l list<double>");
    assertThat(topic.column("temp")).containsExactly(20.0, 20.5, 3.0);
    assertThat(topic.column("s")).hasToString("[{temp=20.0}, {temp=20.5}, {temp=3.0}]");
    assertThat(topic.column("l")).hasToString("[[20.0], [20.5], [3.0]]");
  }

  @Test
  void aKeyFollowsItsColumnThroughRenamesAndWidening() {
    TestTopic topic = topic().commitEach(json("{'a b':1,'a-b':2}"));
    topic.table.updateSchema().renameColumn("a_b_2", "dashed").commit();
    topic.commit(json("{'a-b':2.5,'new':true}"));
    topic.table.updateSchema().renameColumn("dashed", "price").commit();
    topic.commit(json("{'a-b':3}"));

    assertThat(topic.columns()).isEqualTo("a_b long, price double, new boolean");
    assertThat(topic.column("price")).containsExactly(2.0, 2.5, 3.0);
  }

  @Test
  void inATableTooLargeFractionsAreRescuedWithTheReasonAndNoExtraPass() {
    TestTopic topic =
        topic(Map.of("table.widen.max.bytes", "1")).commitEach(json("{'n':1}"), json("{'n':1.5}"));

    Conversion conversion = topic.commit(json("{'n':2.5}"));

    assertThat(topic.lastRange.passes).isEqualTo(1);
    assertThat(topic.column("n")).containsExactly(1L, null, null);
    assertThat(topic.rescued()).containsExactly(null, json("{'n':1.5}"), json("{'n':2.5}"));
    assertThat(conversion.rescuedByPath().keySet())
        .singleElement()
        .asString()
        .endsWith("because the table is larger than table.widen.max.bytes");
  }

  @Test
  void aColumnWithHugeIntegersStaysLongWhileItsNeighbourWidens() {
    TestTopic topic =
        topic().commitEach(json("{'id':9007199254740993,'n':1}"), json("{'id':0.5,'n':0.5}"));
    topic.commit(json("{'id':1.5}"));

    assertThat(topic.lastRange.passes).isEqualTo(1);
    assertThat(topic.column("id")).containsExactly(9007199254740993L, null, null);
    assertThat(topic.column("n")).containsExactly(1.0, 0.5, null);
    assertThat(topic.rescued()).containsExactly(null, json("{'id':0.5}"), json("{'id':1.5}"));
  }

  @Test
  void aBrokerThatIsSecondToWidenUsesTheNewColumn() {
    TestTopic late = topic().commitEach(json("{'n':1}"));
    new TestTopic(loadAgain(late.table), Map.of(), true)
        .commitRange(new TestRange(1, 5, List.of(TestRange.record(json("{'n':2.5}")))));

    late.commit(json("{'n':1.5}"));

    assertThat(late.columns()).isEqualTo("n double");
    assertThat(late.column("n")).containsExactly(1.0, 1.5, 2.5);
  }
}
