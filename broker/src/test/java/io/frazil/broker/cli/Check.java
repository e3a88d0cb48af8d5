package io.frazil.broker.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.frazil.broker.app.LocalBrokers;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** One run of {@code frazil check}, with time enough for a busy machine. */
record Check(Cli cli) {
  static Check run(Path dataDir, Map<String, String> settings) {
    return run(dataDir, settings, 120);
  }

  static Check run(Path dataDir, Map<String, String> settings, int timeoutSeconds) {
    var arguments = new ArrayList<>(List.of("check", "--timeout=" + timeoutSeconds));
    LocalBrokers.settings(dataDir, settings)
        .forEach((key, value) -> arguments.add("--set=" + key + "=" + value));
    return new Check(Cli.run(arguments.toArray(String[]::new)));
  }

  /** The lines with this verdict, as "subject: message". */
  List<String> lines(String verdict) {
    return cli.out()
        .lines()
        .filter(line -> line.startsWith(verdict + " "))
        .map(line -> line.substring(verdict.length()).strip().replaceFirst("  +", ": "))
        .toList();
  }

  Check passed() {
    assertThat(cli.status()).as(cli.out() + cli.err()).isZero();
    return this;
  }

  /** The one failure. */
  String failure() {
    assertThat(lines("FAIL")).as(cli.out() + cli.err()).hasSize(1);
    assertThat(cli.status()).isOne();
    return lines("FAIL").get(0);
  }
}
