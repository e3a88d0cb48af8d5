package io.frazil.broker.cli;

import io.frazil.broker.check.Finding;
import io.frazil.broker.check.Finding.Verdict;
import io.frazil.broker.check.Preflight;
import java.time.Clock;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;

@Command(
    name = "check",
    description = "Try what a broker with these settings will do, and name what is missing.")
@SuppressWarnings("NullAway.Init") // picocli fills the fields.
final class CheckCommand implements Callable<Integer> {
  @Spec private CommandSpec spec;
  @Mixin private BrokerOptions options;

  @Option(
      names = "--timeout",
      paramLabel = "SECONDS",
      defaultValue = "15",
      description = "How long each check may take. By default ${DEFAULT-VALUE}.")
  private int timeoutSeconds;

  @Override
  public Integer call() {
    if (timeoutSeconds < 1) {
      throw new ParameterException(spec.commandLine(), "--timeout must be 1 or more.");
    }
    var terminal = new Terminal(spec.commandLine().getOut());
    List<Finding> findings = new ArrayList<>();
    Preflight.run(
        options.settings(),
        Duration.ofSeconds(timeoutSeconds),
        Clock.systemUTC(),
        finding -> {
          findings.add(finding);
          terminal.line(
              "%-4s  %-17s  %s"
                  .formatted(label(finding.verdict()), finding.subject(), finding.message()));
        });
    List<String> failed = subjects(findings, Verdict.FAIL);
    if (!failed.isEmpty()) {
      throw new CommandException("These checks failed: " + String.join(", ", failed) + ".");
    }
    terminal.line(
        subjects(findings, Verdict.WARN).isEmpty()
            ? "All checks passed."
            : "All checks passed, with warnings.");
    return ExitCode.OK;
  }

  private static String label(Verdict verdict) {
    return verdict == Verdict.FAIL || verdict == Verdict.WARN
        ? verdict.name()
        : verdict.name().toLowerCase(Locale.ROOT);
  }

  private static List<String> subjects(List<Finding> findings, Verdict verdict) {
    return findings.stream()
        .filter(finding -> finding.verdict() == verdict)
        .map(Finding::subject)
        .distinct()
        .toList();
  }
}
