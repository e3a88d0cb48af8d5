package io.frazil.broker.cli;

import io.frazil.broker.app.Broker;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Spec;

@Command(name = "start", description = "Run a broker until it is told to stop.")
@SuppressWarnings("NullAway.Init") // picocli fills the fields.
final class StartCommand implements Callable<Integer> {
  @Spec private CommandSpec spec;
  @Mixin private BrokerOptions options;

  @Override
  public Integer call() throws InterruptedException, ReflectiveOperationException {
    try (Broker broker = options.start();
        var stop = new StopSignal()) {
      var terminal = new Terminal(spec.commandLine().getOut());
      Banner.printAddresses(terminal, broker);
      Banner.printFirstSteps(terminal, broker);
      stop.await();
    }
    return ExitCode.OK;
  }
}
