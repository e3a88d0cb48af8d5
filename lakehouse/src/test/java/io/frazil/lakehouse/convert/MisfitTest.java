package io.frazil.lakehouse.convert;

import static org.assertj.core.api.Assertions.assertThat;

import java.math.BigDecimal;
import java.math.MathContext;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Test;

class MisfitTest extends ConverterFixture {
  @Test
  void textInALongColumnIsRescued() {
    TestTopic topic = topic().commitEach(json("{'qty':1}"));
    Conversion conversion = topic.commit(json("{'qty':'lots'}"));
    topic.commit(json("{'qty':3}"));

    assertThat(topic.columns()).isEqualTo("qty long, _rescued string");
    assertThat(topic.column("qty")).containsExactly(1L, null, 3L);
    assertThat(topic.rescued()).containsExactly(null, json("{'qty':'lots'}"), null);
    assertThat(conversion.rescuedRows()).isEqualTo(1);
    assertThat(conversion.rescuedByPath()).isEqualTo(Map.of("qty: not of its column's type", 1L));
  }

  @Test
  void otherShapesInAStructColumnAreRescuedWhole() {
    TestTopic topic =
        topic().commitEach(json("{'x':{'a':1}}"), json("{'x':5}"), json("{'x':[1,'b',{'c':2}]}"));

    assertThat(topic.column("x")).containsExactly(Map.of("a", 1L), null, null);
    assertThat(topic.rescued())
        .containsExactly(null, json("{'x':5}"), json("{'x':[1,'b',{'c':2}]}"));
  }

  @Test
  void aMisfitInAListLeavesANullInItsPlace() {
    TestTopic topic = topic().commitEach(json("{'l':[[1]]}"));
    Conversion conversion = topic.commit(json("{'l':[[1,'x',null,{}],7,[true]]}"));

    assertThat(topic.column("l").get(1)).hasToString("[[1, null, null, null], null, [null]]");
    assertThat(topic.rescued().get(1))
        .isEqualTo(json("{'l[0][1]':'x','l[0][3]':{},'l[1]':7,'l[2][0]':true}"));
    assertThat(conversion.rescuedByPath()).containsEntry("l[][]: not of its column's type", 3L);
  }

  @Test
  void scalarsInAStringColumnAreThereAsTextAndRescuedWithTheirType() {
    TestTopic topic = topic().commitEach(json("{'t':'Up'}"));
    topic.commit(json("{'t':1776}"), json("{'t': 1.50 }"), json("{'t':false}"), json("{'t':null}"));

    assertThat(topic.column("t")).containsExactly("Up", "1776", "1.50", "false", null);
    assertThat(topic.rescued())
        .containsExactly(null, json("{'t':1776}"), json("{'t':1.50}"), json("{'t':false}"), null);
  }

  @Test
  void numbersThatNoColumnHoldsKeepTheirDigits() {
    TestTopic topic = topic().commitEach(json("{'l':1,'d':0.5}"));
    List<String> values =
        List.of(
                "123456789012345678901234",
                "9223372036854775809",
                "1e999",
                "-1E-999",
                "1e99999999999999999999",
                "3.14159265358979323846264",
                "7".repeat(100_000))
            .stream()
            .map(number -> json("{'l':%1$s,'d':%1$s,'new':%1$s}").formatted(number))
            .toList();
    topic.commit(values.toArray());

    assertThat(topic.columns()).isEqualTo("l long, d double, _rescued string");
    assertThat(topic.rescued().subList(1, 8)).isEqualTo(values);
    assertThat(topic.column("l").subList(1, 8)).containsOnlyNulls();
    assertThat(topic.column("d").subList(1, 8)).containsOnlyNulls();
  }

  @Test
  void wholeNumbersFitALongColumnHoweverTheyAreWritten() {
    TestTopic topic = topic().commitEach(json("{'n':[1]}"));
    topic.commit(
        json(
            "{'n':[1.0,1e3,-0,250E-1,0e99999999999,9223372036854775807,-9223372036854775808,9e18]}"));

    assertThat(topic.columns()).isEqualTo("n list<long>");
    assertThat(topic.column("n").get(1))
        .isEqualTo(
            List.of(
                1L,
                1000L,
                0L,
                25L,
                0L,
                Long.MAX_VALUE,
                Long.MIN_VALUE,
                9_000_000_000_000_000_000L));
  }

  @Test
  void aDoubleColumnTakesOnlyExactIntegers() {
    TestTopic topic =
        topic()
            .commitEach(
                json(
                    "{'d':[0.5,-0,9007199254740992,9007199254740993,100000000000000000000,99999999999999.99]}"));

    assertThat(topic.column("d"))
        .containsExactly(Arrays.asList(0.5, -0.0, 0x1p53, null, 1e20, 99999999999999.99));
    assertThat(topic.rescued())
        .containsExactly(json("{'d[3]':9007199254740993,'d[5]':99999999999999.99}"));
  }

  @Test
  void doublesAsProgramsPrintThemAreNotRescued() {
    var random = new Random(1);
    var doubles =
        new ArrayList<>(List.of(0.1 + 0.2, Double.MAX_VALUE, Double.MIN_VALUE, 2e23, 0x1p-44));
    for (int i = 0; i < 5000; i++) {
      doubles.add(random.nextDouble() * Math.pow(10, random.nextInt(60) - 30));
      doubles.add((double) random.nextFloat());
      doubles.add(Math.scalb(1.0, i % 2000 - 1000));
    }
    TestTopic topic = topic();
    Conversion conversion =
        topic.commit(
            doubles.stream()
                .map(d -> json("{'java':%s,'c':%s}").formatted(d, seventeenDigits(d)))
                .toArray());

    assertThat(conversion.rescuedByPath()).isEmpty();
    assertThat(topic.column("java")).isEqualTo(doubles);
    assertThat(topic.column("c")).isEqualTo(doubles);
  }

  @Test
  void laterValuesOfARepeatedKeyAreRescuedInOrder() {
    TestTopic topic = topic().commitEach(json("{'a':1,'a':2,'s':{'x':1},'a':null,'s':{'x':2}}"));

    assertThat(topic.column("a")).containsExactly(1L);
    assertThat(topic.rescued()).containsExactly(json("{'a#2':2,'a#3':null,'s#2':{'x':2}}"));
  }

  @Test
  void pathsTellOddKeysFromNesting() {
    TestTopic topic =
        topic()
            .commitEach(
                json("{'a.b':1,'a':{'b':1},'a#2':1,'':1}"),
                json("{'a.b':'w','a':{'b':'x'},'a#2':'y','':'z'}"));

    assertThat(topic.rescued().get(1))
        .isEqualTo(json("{'[\\'a.b\\']':'w','a.b':'x','[\\'a#2\\']':'y','[\\'\\']':'z'}"));
  }

  @Test
  void escapesAreDecodedAndALoneSurrogateIsKept() {
    TestTopic topic = topic();
    topic.commit(
        json("{'s':'a\\u0000\\n\\'\\/ \\ud83d\\ude00 \uD83D\uDE00 \u00e9'}"),
        json("{'s':'cut \\ud83d'}"));

    assertThat(topic.column("s"))
        .containsExactly("a\0\n\"/ \uD83D\uDE00 \uD83D\uDE00 \u00e9", "cut \uFFFD");
    assertThat(topic.rescued()).containsExactly(null, json("{'s':'cut \\ud83d'}"));
  }

  @Test
  void aRecordWhosePathsWouldDwarfItIsADeadLetter() {
    String key = "k".repeat(500);
    TestTopic topic =
        topic()
            .commitEach(
                json("{'" + key + "':[1]}"),
                json("{'" + key + "':[" + "'',".repeat(100_000) + "1]}"));

    assertThat(topic.errors).singleElement().asString().startsWith("So many values do not fit");
  }

  /** As C's %.17g, but always with an exponent or a point. */
  private static String seventeenDigits(double value) {
    return "%.16e".formatted(new BigDecimal(value).round(new MathContext(17)));
  }
}
