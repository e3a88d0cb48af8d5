package io.frazil.catalog.builtin;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.frazil.catalog.files.TableFileIO;
import java.time.Duration;
import org.apache.iceberg.BaseMetastoreTableOperations;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.exceptions.ServiceUnavailableException;
import org.apache.iceberg.io.FileIO;
import org.junit.jupiter.api.Test;

class ReadLimitTest {
  @Test
  void endsIcebergsRetriesAndLeavesTheThreadUsable() {
    var unreadable =
        new BaseMetastoreTableOperations() {
          @Override
          protected void doRefresh() {
            refreshFromMetadataLocation("unreachable://metadata.json");
          }

          @Override
          protected String tableName() {
            return "orders";
          }

          @Override
          public FileIO io() {
            return new TableFileIO();
          }
        };
    var limit = new ReadLimit(Duration.ofMillis(200));

    assertThatThrownBy(() -> limit.apply(TableIdentifier.of("orders"), unreadable::refresh))
        .isInstanceOf(ServiceUnavailableException.class)
        .hasMessageContaining("orders");
    assertThat(Thread.interrupted()).isFalse();
  }
}
