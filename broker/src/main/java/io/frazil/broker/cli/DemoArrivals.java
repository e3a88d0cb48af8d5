package io.frazil.broker.cli;

import static java.util.Objects.requireNonNull;

import io.frazil.broker.app.Broker;
import io.frazil.lakehouse.schema.SystemColumns;
import io.frazil.lakehouse.status.TableStatus;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.util.Locale;
import java.util.Optional;
import java.util.TreeMap;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.data.IcebergGenerics;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.expressions.Expressions;

/** Reads the demo's orders back from the table's Parquet files, as any query engine would. */
final class DemoArrivals {
  private static final String ROW = "  %6s  %-10s  %8s  %7s  %-13s  %s";

  /** A stuck table keeps trying, and its problem may date from an earlier run. */
  private static final Duration PATIENCE = Duration.ofSeconds(20);

  private final Broker broker;
  private final Terminal terminal;
  private final Clock clock;
  private long nextOffset;
  private long count;
  private long rowsAtLastRead;
  private Instant lastHealthy;

  DemoArrivals(Broker broker, Terminal terminal, Clock clock, long firstOffset) {
    this.broker = broker;
    this.terminal = terminal;
    this.clock = clock;
    this.nextOffset = firstOffset;
    this.lastHealthy = clock.instant();
  }

  long count() {
    return count;
  }

  void printNew() {
    Optional<TableStatus> found =
        broker.tables().list().stream()
            .filter(status -> status.topic().equals(DemoOrders.TOPIC))
            .findFirst();
    if (found.isEmpty()) {
      return;
    }
    TableStatus status = found.get();
    if (status.reason() == null) {
      lastHealthy = clock.instant();
    } else if (clock.instant().isAfter(lastHealthy.plus(PATIENCE))) {
      throw new CommandException("The orders cannot reach their table: " + status.reason());
    }
    if (status.rows() != rowsAtLastRead) {
      rowsAtLastRead = status.rows();
      printRowsOf(requireNonNull(status.table()));
    }
  }

  void printTable() {
    terminal.line("");
    new TableReport(terminal, clock).describe(broker.tables().describe(DemoOrders.TOPIC));
  }

  private void printRowsOf(String tableName) {
    Table table = broker.catalog().loadTable(TableIdentifier.parse(tableName));
    var byOffset = new TreeMap<Long, Record>();
    try (var rows =
        IcebergGenerics.read(table)
            .where(Expressions.greaterThanOrEqual(SystemColumns.OFFSET, nextOffset))
            .build()) {
      rows.forEach(row -> byOffset.put((Long) row.getField(SystemColumns.OFFSET), row));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    if (count == 0 && !byOffset.isEmpty()) {
      terminal.line("These rows are read back from the Iceberg table " + tableName + ":");
      terminal.line("");
      terminal.line(
          ROW.formatted("offset", "product", "quantity", "price", "customer.city", "sent"));
    }
    byOffset.forEach(this::print);
  }

  private void print(long offset, Record row) {
    var sentAt = (OffsetDateTime) row.getField(SystemColumns.TIMESTAMP);
    double seconds = Duration.between(sentAt.toInstant(), clock.instant()).toMillis() / 1000.0;
    terminal.line(
        ROW.formatted(
            offset,
            row.getField("product"),
            row.getField("quantity"),
            row.getField("price"),
            row.getField("customer") instanceof Record customer ? customer.getField("city") : "",
            String.format(Locale.ROOT, "%.1f s ago", seconds)));
    nextOffset = offset + 1;
    count++;
  }
}
