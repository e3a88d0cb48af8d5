package io.frazil.broker.cli;

import io.frazil.broker.app.Broker;
import io.frazil.broker.app.BrokerConfig;
import io.frazil.broker.app.HeapShares;
import io.frazil.broker.platform.Platform;
import io.frazil.broker.settings.ProcessConfig;
import io.frazil.broker.settings.SettingSources;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import picocli.CommandLine.Option;

/** The options of the commands that take a broker's settings. */
final class BrokerOptions {
  @Option(
      names = "--config",
      paramLabel = "FILE",
      description = "A properties file of settings. FRAZIL_* variables override it.")
  private Optional<Path> file = Optional.empty();

  @Option(
      names = "--set",
      paramLabel = "KEY=VALUE",
      description = "One setting, overriding all other sources. See docs/settings.md.")
  private List<String> assignments = new ArrayList<>();

  Map<String, String> settings() {
    Map<String, String> environment = System.getenv();
    return new Platform(environment)
        .complete(SettingSources.merge(BrokerConfig.definition(), file, environment, assignments));
  }

  Broker start() {
    Map<String, String> settings = settings();
    Logs.setOwnLevel(ProcessConfig.from(settings).logLevel());
    return Broker.start(HeapShares.fillIn(settings, Runtime.getRuntime().maxMemory()));
  }
}
