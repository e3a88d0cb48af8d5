package io.frazil.wal;

import io.frazil.wal.db.DatabaseKind;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

/** Runs each test of a subclass on a new log, once for each database. */
@ParameterizedClass
@EnumSource(DatabaseKind.class)
public abstract class UpkeepTestBase {
  protected static final Duration MINUTE = Duration.ofMinutes(1);
  protected static final Duration HOUR = Duration.ofHours(1);
  protected static final Map<String, String> KEEP_AN_HOUR = Map.of("retention.ms", "3600000");
  protected static final Map<String, String> KEEP_FOR_EVER = Map.of("retention.ms", "-1");

  @Parameter protected DatabaseKind kind;
  @TempDir protected Path directory;
  protected UpkeepRig log;

  protected Map<String, String> settings() {
    return Map.of();
  }

  @BeforeEach
  void openLog() {
    log = new UpkeepRig(kind, directory, settings());
  }

  @AfterEach
  void closeLog() {
    log.close();
  }
}
