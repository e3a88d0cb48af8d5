package io.frazil.lakehouse.parquet;

import io.frazil.lakehouse.column.ValueReader;
import org.apache.parquet.column.ColumnDescriptor;

/** Collects the repetition and definition levels of one page. */
final class PageLevels implements ValueReader.LevelSink {
  private final RunLengthEncoder repetitions = new RunLengthEncoder();
  private final RunLengthEncoder definitions = new RunLengthEncoder();
  private boolean repeated;
  private boolean nullable;
  private int count;

  void reset(ColumnDescriptor column) {
    repeated = column.getMaxRepetitionLevel() > 0;
    nullable = column.getMaxDefinitionLevel() > 0;
    repetitions.reset(RunLengthEncoder.bitWidth(column.getMaxRepetitionLevel()));
    definitions.reset(RunLengthEncoder.bitWidth(column.getMaxDefinitionLevel()));
    count = 0;
  }

  @Override
  public void add(int firstRepetition, int laterRepetition, int definition, int added) {
    if (repeated) {
      repetitions.add(firstRepetition, 1);
      if (added > 1) {
        repetitions.add(laterRepetition, added - 1);
      }
    }
    definitions.add(definition, added);
    count += added;
  }

  /** Values and nulls together. */
  int count() {
    return count;
  }

  void writeTo(ByteSink page) {
    if (repeated) {
      writeWithLength(repetitions.finish(), page);
    }
    if (nullable) {
      writeWithLength(definitions.finish(), page);
    }
  }

  private static void writeWithLength(ByteSink levels, ByteSink page) {
    page.reserve((long) Integer.BYTES + levels.size());
    page.putInt(levels.size());
    page.put(levels.array(), 0, levels.size());
  }
}
