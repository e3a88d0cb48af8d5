package io.frazil.lakehouse.convert;

import static org.apache.iceberg.TableProperties.DEFAULT_NAME_MAPPING;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Map;
import org.apache.iceberg.mapping.MappingUtil;
import org.apache.iceberg.mapping.NameMapping;
import org.apache.iceberg.mapping.NameMappingParser;
import org.apache.iceberg.types.Types.StringType;
import org.junit.jupiter.api.Test;

class ColumnNamingTest extends ConverterFixture {
  @Test
  void keysThatDifferByCaseShareAColumn() {
    TestTopic topic =
        topic().commitEach(json("{'Sku':'a'}"), json("{'sku':'b'}"), json("{'Sku':'c','sku':'d'}"));

    assertThat(topic.columns()).isEqualTo("sku string, _rescued string");
    assertThat(topic.column("sku")).containsExactly("a", "b", "c");
    assertThat(topic.rescued()).containsExactly(null, null, json("{'sku':'d'}"));
  }

  @Test
  void oddKeysGetLegalNamesAndLeaveSystemColumnsAlone() {
    Map<String, String> names =
        Map.ofEntries(
            Map.entry("a b:c", "a_b_c"),
            Map.entry("größe", "größe"),
            Map.entry("名前", "名前"),
            Map.entry("", "_"),
            Map.entry("x\\ud83d\\ude00", "x_"),
            Map.entry("nul\\u0000", "nul_"),
            Map.entry("_kafka_offset", "_kafka_offset_2"),
            Map.entry("_kafka_timestamp_day", "_kafka_timestamp_day_2"),
            Map.entry("_rescued", "_rescued_2"),
            Map.entry("_file", "_file_2"),
            Map.entry("_partition", "_partition_2"),
            Map.entry("k".repeat(300), "k".repeat(240)));
    List<String> members =
        names.entrySet().stream()
            .map(e -> json("'" + e.getKey() + "':'" + e.getValue() + "'"))
            .toList();
    String value = "{" + String.join(",", members) + "}";

    List<Map<?, ?>> rows = topic().commitEach(value, value).rows();

    names.values().forEach(name -> assertThat(rows.get(1).get(name)).isEqualTo(name));
    assertThat(rows.get(1)).hasSize(5 + names.size());
    assertThat(rows.get(1).get("_kafka_offset")).isEqualTo(1L);
  }

  @Test
  void clashingKeysKeepTheirColumnsInAnyOrder() {
    TestTopic topic =
        topic().commitEach(json("{'a b':1,'a-b':2}"), json("{'a_b_2':4,'a_b':3,'A-B':2,'a b':1}"));

    assertThat(topic.columns()).isEqualTo("a_b long, a_b_2 long, a_b_2_2 long, a_b_3 long");
    assertThat(topic.column("a_b")).containsExactly(1L, 1L);
    assertThat(topic.column("a_b_2")).containsExactly(2L, 2L);
    assertThat(topic.column("a_b_3")).containsExactly(null, 3L);
  }

  @Test
  void keysNamedLikeIcebergsListElementsAreOrdinary() {
    TestTopic topic =
        topic()
            .commitEach(
                json("{'l':[{'element':{'x':1}}]}"), json("{'l':[{'x':2,'element':{'x':3}}]}"));

    assertThat(topic.column("l").get(1)).hasToString("[{element={x=3}, x=2}]");
  }

  @Test
  void renamedColumnsKeepTheirKeys() {
    TestTopic topic = topic().commitEach(json("{'a':1,'s':{'b':2}}"));
    topic
        .table
        .updateSchema()
        .renameColumn("a", "first")
        .renameColumn("s.b", "second")
        .renameColumn("_kafka_offset", "position")
        .commit();

    topic.commit(json("{'first':'other','a':3,'s':{'b':4}}"));

    assertThat(topic.columns()).isEqualTo("first long, s struct<second long>, first_2 string");
    assertThat(topic.column("first")).containsExactly(1L, 3L);
    assertThat(topic.column("s").get(1)).isEqualTo(Map.of("second", 4L));
    assertThat(topic.column("position")).containsExactly(0L, 1L);
  }

  @Test
  void aColumnThatSomeoneAddsTakesTheKeysThatSpellIt() {
    TestTopic topic = topic();
    topic.table.updateSchema().addColumn("user_name", StringType.get()).commit();

    topic.commit(json("{'User Name':'a'}"), json("{'user_name':'b'}"));

    assertThat(topic.columns()).isEqualTo("user_name string");
    assertThat(topic.column("user_name")).containsExactly("a", "b");
  }

  @Test
  void icebergsNameMappingGainsNewColumnsAndKeepsOldNames() {
    TestTopic topic = topic().commitEach(json("{'a':1}"));
    String mapping = NameMappingParser.toJson(MappingUtil.create(topic.table.schema()));
    topic.table.updateProperties().set(DEFAULT_NAME_MAPPING, mapping).commit();
    topic.table.updateSchema().renameColumn("a", "first").commit();

    topic.commit(json("{'s':{'b':1}}"));

    NameMapping extended =
        NameMappingParser.fromJson(topic.table.properties().get(DEFAULT_NAME_MAPPING));
    assertThat(extended.find("s", "b").id())
        .isEqualTo(topic.table.schema().findField("s.b").fieldId());
    assertThat(extended.find("first").names()).containsExactlyInAnyOrder("a", "first");
  }
}
