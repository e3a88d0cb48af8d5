package io.frazil.lakehouse.status;

import io.frazil.lakehouse.ledger.TableUpkeep;
import io.frazil.lakehouse.status.TableStatus.State;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.MultiGauge;
import io.micrometer.core.instrument.Tags;
import java.util.List;
import java.util.Map;
import java.util.function.ToLongFunction;

/** Publishes each table's state as metrics. Every broker reports all tables. */
public final class TableGauges {
  private final Tables tables;
  private final Map<MultiGauge, ToLongFunction<TableStatus>> gauges;

  public TableGauges(Tables tables, MeterRegistry meters) {
    this.tables = tables;
    this.gauges =
        Map.of(
            MultiGauge.builder("frazil.table.lag.records").register(meters),
            TableStatus::lag,
            MultiGauge.builder("frazil.table.stuck").register(meters),
            status -> status.state() == State.STUCK ? 1 : 0,
            MultiGauge.builder("frazil.table.paused").register(meters),
            status -> status.state() == State.PAUSED ? 1 : 0,
            MultiGauge.builder("frazil.table.metadata.bytes").register(meters),
            ofUpkeep(TableUpkeep::metadataBytes),
            MultiGauge.builder("frazil.table.commit.interval.ms").register(meters),
            ofUpkeep(TableUpkeep::commitIntervalMillis),
            MultiGauge.builder("frazil.table.maintenance.failed.jobs").register(meters),
            ofUpkeep(TableUpkeep::failedJobs),
            MultiGauge.builder("frazil.table.upkeep.warnings").register(meters),
            ofUpkeep(upkeep -> upkeep.warnings().size()));
  }

  public void refresh() {
    List<TableStatus> statuses =
        tables.list().stream().filter(status -> status.state() != State.OFF).toList();
    gauges.forEach(
        (gauge, value) ->
            gauge.register(
                statuses.stream()
                    .<MultiGauge.Row<?>>map(
                        status -> MultiGauge.Row.of(tagsOf(status), value.applyAsLong(status)))
                    .toList(),
                true));
  }

  private static ToLongFunction<TableStatus> ofUpkeep(ToLongFunction<TableUpkeep> value) {
    return status -> status.upkeep() == null ? 0 : value.applyAsLong(status.upkeep());
  }

  private static Tags tagsOf(TableStatus status) {
    return Tags.of("topic", status.topic(), "deleted", String.valueOf(status.topicDeleted()));
  }
}
