package io.frazil.broker.cli;

import io.frazil.broker.app.Broker;
import java.time.Clock;
import java.util.Random;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;

@Command(
    name = "demo",
    description = "Run a broker, send it sample orders, and show them arriving in their table.")
@SuppressWarnings("NullAway.Init") // picocli fills the fields.
final class DemoCommand implements Callable<Integer> {
  private static final long MILLIS_BETWEEN_ORDERS = 250;

  @Spec private CommandSpec spec;
  @Mixin private BrokerOptions options;

  @Option(
      names = "--events",
      paramLabel = "N",
      description = "Stop once this many have arrived, instead of at Ctrl-C.")
  private long events = Long.MAX_VALUE;

  @Override
  public Integer call()
      throws InterruptedException, ReflectiveOperationException, ExecutionException {
    if (events < 1) {
      throw new ParameterException(spec.commandLine(), "--events must be at least 1.");
    }
    var terminal = new Terminal(spec.commandLine().getOut());
    try (Broker broker = options.start();
        var stop = new StopSignal()) {
      if (!Banner.isOpen(broker)) {
        throw new CommandException(
            "The demo's producer does not sign in. Run it with PLAINTEXT listeners only.");
      }
      Banner.printAddresses(terminal, broker);
      terminal.line(
          "A Kafka producer sends JSON to the topic %s. Ctrl-C stops it."
              .formatted(DemoOrders.TOPIC));
      stream(broker, terminal, stop);
    }
    return ExitCode.OK;
  }

  private void stream(Broker broker, Terminal terminal, StopSignal stop)
      throws InterruptedException, ExecutionException {
    try (var orders = new DemoOrders(broker.bootstrapServers(), new Random())) {
      long firstOffset = orders.sendOne();
      var arrivals = new DemoArrivals(broker, terminal, Clock.systemUTC(), firstOffset);
      for (long sent = 1; arrivals.count() < events; ) {
        Thread.sleep(MILLIS_BETWEEN_ORDERS);
        if (stop.isReceived()) {
          return;
        }
        if (sent < events) {
          orders.sendOne();
          sent++;
        }
        arrivals.printNew();
      }
      arrivals.printTable();
    }
  }
}
