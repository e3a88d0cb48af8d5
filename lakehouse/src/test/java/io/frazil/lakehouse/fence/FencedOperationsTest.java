package io.frazil.lakehouse.fence;

import static org.assertj.core.api.Assertions.assertThat;

import io.frazil.lakehouse.schema.SystemColumns;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.StaticTableOperations;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableMetadataParser;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.inmemory.InMemoryFileIO;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class FencedOperationsTest {
  private final InMemoryFileIO io = new InMemoryFileIO();
  private final List<String> metadataFiles = new ArrayList<>();

  @ParameterizedTest
  @CsvSource({"true, 3", "false, 11"})
  void oldMetadataFilesGoIfTheTableAsksThoughTheCatalogLeavesThem(String asks, int filesLeft) {
    Table table =
        inCatalogThatDeletesNothing(
            Map.of(
                TableProperties.METADATA_DELETE_AFTER_COMMIT_ENABLED,
                asks,
                TableProperties.METADATA_PREVIOUS_VERSIONS_MAX,
                "2"));

    for (int commit = 0; commit < 10; commit++) {
      FencedOperations.pin(table).updateProperties().set("commit", "" + commit).commit();
    }

    assertThat(metadataFiles.stream().filter(io::fileExists))
        .containsExactlyElementsOf(metadataFiles.subList(11 - filesLeft, 11));
  }

  private Table inCatalogThatDeletesNothing(Map<String, String> properties) {
    TableMetadata first =
        store(
            TableMetadata.newTableMetadata(
                SystemColumns.initialSchema(), PartitionSpec.unpartitioned(), "/t", properties));
    var operations =
        new StaticTableOperations(first, io, null) {
          private TableMetadata current = first;

          @Override
          public TableMetadata current() {
            return current;
          }

          @Override
          public void commit(TableMetadata base, TableMetadata next) {
            current = store(next);
          }
        };
    return new BaseTable(operations, "t");
  }

  private TableMetadata store(TableMetadata metadata) {
    String location = "/t/metadata/" + metadataFiles.size() + ".metadata.json";
    metadataFiles.add(location);
    TableMetadataParser.overwrite(metadata, io.newOutputFile(location));
    return TableMetadataParser.read(io, location);
  }
}
