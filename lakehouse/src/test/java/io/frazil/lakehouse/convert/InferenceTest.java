package io.frazil.lakehouse.convert;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.iceberg.types.TypeUtil;
import org.junit.jupiter.api.Test;

class InferenceTest extends ConverterFixture {
  @Test
  void nullsAndEmptiesMakeNoColumnUntilAValueComes() {
    TestTopic topic = topic().commitEach(json("{'id':1,'n':null,'t':[],'m':{}}"));
    assertThat(topic.columns()).isEqualTo("id long");

    topic.commitEach(
        json("{'id':2,'n':7,'t':[null,3],'m':{'a':true}}"), json("{'id':3,'t':[],'m':{}}"));

    assertThat(topic.columns()).isEqualTo("id long, n long, t list<long>, m struct<a boolean>");
    assertThat(topic.column("n")).containsExactly(null, 7L, null);
    assertThat(topic.column("t")).containsExactly(null, Arrays.asList(null, 3L), List.of());
    assertThat(topic.column("m"))
        .map(String::valueOf)
        .containsExactly("null", "{a=true}", "{a=null}");
  }

  @Test
  void aFieldThatAllElementsGainIsOneColumn() {
    TestTopic topic =
        topic()
            .commitEach(
                json("{'lines':[{'n':1}]}"),
                json("{'lines':[{'n':1,'tax':0.1},{'n':2,'tax':0.2},{'tax':3,'n':3}]}"));

    assertThat(topic.columns()).isEqualTo("lines list<struct<n long, tax double>>");
    assertThat(topic.column("lines").get(1))
        .hasToString("[{n=1, tax=0.1}, {n=2, tax=0.2}, {n=3, tax=3.0}]");
  }

  @Test
  void allChangesOfARangeTakeOneCommitAndAKnownShapeOnePass() {
    TestTopic topic = topic();
    Object[] values = {
      json("{'a':1}"), json("{'a':2.5,'b':[[1],[],[2,3]]}"), json("{'c':{'d':'x'}}")
    };

    Conversion conversion = topic.commit(values);

    assertThat(topic.columns()).isEqualTo("a double, b list<list<long>>, c struct<d string>");
    assertThat(topic.column("b").get(1)).hasToString("[[1], [], [2, 3]]");
    assertThat(topic.table.schemas()).hasSize(2);
    assertThat(topic.lastRange.passes).isEqualTo(2);
    assertThat(conversion.fieldIds())
        .isEqualTo(TypeUtil.indexById(topic.table.schema().asStruct()).keySet());
    topic.commit(values);
    assertThat(topic.lastRange.passes).isEqualTo(1);
  }

  @Test
  void aNewColumnTakesTheTypeOfMostOfItsValues() {
    TestTopic topic = topic();
    topic.commit(
        json("{'title':1776,'qty':'n/a'}"),
        json("{'title':'Up','qty':1}"),
        json("{'title':'Her','qty':2}"));

    assertThat(topic.column("title")).containsExactly("1776", "Up", "Her");
    assertThat(topic.column("qty")).containsExactly(null, 1L, 2L);
    assertThat(topic.rescued()).containsExactly(json("{'title':1776,'qty':'n/a'}"), null, null);
  }

  @Test
  void aBrokenRecordMakesNoColumn() {
    TestTopic topic = topic();
    topic.commit(json("{'a':1}"), json("{'a':'x','b':2,"), json("{'a':1.5,'c':3} x"));

    assertThat(topic.columns()).isEqualTo("a long");
    assertThat(topic.errors).hasSize(2);
  }

  @Test
  void endlessKeysLeaveRoomForALaterField() {
    TestTopic topic = topic();
    topic.commit(
        IntStream.range(0, 50_000)
            .mapToObj(i -> json("{'by_user':{'u" + i + "':" + i + "}}"))
            .toArray());
    Conversion more = topic.commit(json("{'by_user':{'another':1}}"));
    assertThat(topic.lastRange.passes).isEqualTo(1);
    topic.commit(json("{'late':true}"));

    assertThat(topic.table.schema().findType("by_user").asStructType().fields()).hasSize(256);
    assertThat(more.rescuedByPath().keySet())
        .singleElement()
        .asString()
        .startsWith("by_user.another: has no column");
    List<Map<?, ?>> first = topic.rows("by_user.u255", "_rescued", "late");
    assertThat(first.get(255).get("by_user")).isEqualTo(Map.of("u255", 255L));
    for (int i = 256; i < 50_000; i++) {
      assertThat(first.get(i).get("_rescued")).isEqualTo(json("{'by_user.u" + i + "':" + i + "}"));
    }
    assertThat(first.get(50_001).get("late")).isEqualTo(true);
  }

  @Test
  void oneFieldTakesAtMostThreeQuartersOfTheColumns() {
    TestTopic topic = topic(Map.of("table.max.columns", "4"));
    topic.commitEach(json("{'m':{'a':{'x':1,'y':2},'b':{'x':3,'y':4}}}"), json("{'c':5,'d':6}"));

    assertThat(topic.columns())
        .isEqualTo("m struct<a struct<x long, y long>, b struct<x long>>, _rescued string, c long");
    assertThat(topic.rescued()).containsExactly(json("{'m.b.y':4}"), json("{'d':6}"));
  }

  @Test
  void theTopLevelMayBeWiderThanANestedObject() {
    TestTopic topic = topic();
    Conversion conversion =
        topic.commit(
            IntStream.range(0, 2100)
                .mapToObj(i -> "\"k" + i + "\":1")
                .collect(Collectors.joining(",", "{", "}")));

    assertThat(topic.table.schema().columns()).hasSize(5 + 2000 + 1);
    assertThat(conversion.rescuedByPath()).hasSizeLessThan(60);
    assertThat(conversion.rescuedByPath().values().stream().mapToLong(n -> n).sum()).isEqualTo(100);
  }

  @Test
  void valuesThatCanNeverHaveAColumnCostNoSecondPass() {
    String value =
        json("{'a':1,'nulls':[null],'huge':1e999,'" + "k".repeat(513) + "':1,'deep':")
            + "[".repeat(15)
            + "1"
            + "]".repeat(15)
            + "}";
    TestTopic topic = topic().commitEach(value, value);

    assertThat(topic.lastRange.passes).isEqualTo(1);
    assertThat(topic.columns()).isEqualTo("a long, _rescued string");
    assertThat(topic.rescued()).containsOnly(value.replace(json("'a':1,"), ""));
  }

  @Test
  void megabytesOfDistinctKeysDisturbNoOtherField() {
    String longKey = "k".repeat(500_000);
    TestTopic topic = topic();
    topic.commit(
        IntStream.range(0, 20)
            .mapToObj(i -> json("{'" + i + longKey + "':null,'l':[" + i + "]}"))
            .toArray());

    assertThat(topic.column("l"))
        .isEqualTo(IntStream.range(0, 20).mapToObj(i -> List.of((long) i)).toList());
  }

  @Test
  void columnsNestFifteenDeepAndTheRestIsRescued() {
    TestTopic topic =
        topic().commitEach(json("{'v':1,'n':".repeat(500 - 1) + "{}" + "}".repeat(500 - 1)));

    assertThat(topic.table.schema().findField("n.".repeat(14) + "v")).isNotNull();
    assertThat(topic.table.schema().findField("n.".repeat(14) + "n")).isNull();
    assertThat(topic.rescued().get(0))
        .asString()
        .startsWith(json("{'" + "n.".repeat(14) + "n':{'v':1,"));
  }
}
