package io.frazil.lakehouse.convert;

import io.frazil.lakehouse.decode.Misfit;
import io.frazil.lakehouse.decode.WideningRule;
import io.frazil.lakehouse.rewrite.ColumnWidener;
import io.frazil.lakehouse.rewrite.Refusal;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.iceberg.Table;

/** The widenings of one conversion. Each column is asked about once, and a refusal is final. */
final class Widenings implements WideningRule {
  private final ColumnWidener widener;
  private final Table table;
  private final long maxTableBytes;
  private final Map<Integer, Optional<Misfit>> verdicts = new HashMap<>();

  Widenings(ColumnWidener widener, Table table, long maxTableBytes) {
    this.widener = widener;
    this.table = table;
    this.maxTableBytes = maxTableBytes;
  }

  @Override
  public Optional<Misfit> refusalOf(int fieldId) {
    return verdicts.computeIfAbsent(
        fieldId, id -> widener.knownRefusal(table, id, maxTableBytes).map(Widenings::misfit));
  }

  void attempt(Set<Integer> fieldIds) {
    table.refresh(); // The rewrite that this one waited for may have done its work.
    widener
        .widen(table, fieldIds, maxTableBytes)
        .forEach((id, refusal) -> verdicts.put(id, Optional.of(misfit(refusal))));
  }

  private static Misfit misfit(Refusal refusal) {
    return Misfit.notWidened(refusal.reason());
  }
}
