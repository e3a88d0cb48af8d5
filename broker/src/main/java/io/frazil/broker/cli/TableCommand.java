package io.frazil.broker.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.frazil.broker.http.tables.TableRoutes;
import io.frazil.broker.http.tables.TableRoutes.Outcome;
import io.frazil.broker.http.tables.TableRoutes.TableList;
import io.frazil.lakehouse.status.TableDescription;
import io.frazil.lakehouse.status.TableStatus;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.time.Clock;
import java.util.Optional;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

@Command(name = "table", description = "See and control the tables of a running broker.")
@SuppressWarnings("NullAway.Init") // picocli fills the fields.
final class TableCommand {
  private static final String NAME_HELP = "A topic, or its table.";

  @Spec private CommandSpec spec;
  @Mixin private ClientOptions broker;

  @Command(description = "Show every topic's table, with its rows and lag.")
  void list() throws InterruptedException {
    report().list(broker.connect().get(TableRoutes.PATH, TableList.class).tables());
  }

  @Command(description = "Show one table's progress and schema, and why it is stuck.")
  void describe(@Parameters(paramLabel = "NAME", description = NAME_HELP) String name)
      throws InterruptedException {
    report().describe(description(name));
  }

  @Command(description = "Stop writing a table. The log keeps its records meanwhile.")
  void pause(@Parameters(paramLabel = "NAME", description = NAME_HELP) String name)
      throws InterruptedException {
    command(name, "/pause");
  }

  @Command(description = "Go on writing a paused table.")
  void resume(
      @Parameters(paramLabel = "NAME", description = NAME_HELP) String name,
      @Option(
              names = "--from",
              paramLabel = "snapshot|log-start|now",
              description =
                  "For a table that was dropped, replaced or rolled back: go on after the rows of"
                      + " its current snapshot, from the oldest record in the log, or from the"
                      + " next record to arrive.")
          Optional<String> from)
      throws InterruptedException {
    command(name, "/resume" + from.map(point -> "?from=" + BrokerClient.segment(point)).orElse(""));
  }

  @Command(description = "Give up the records that have not reached a table.")
  void abandon(
      @Parameters(paramLabel = "NAME", description = NAME_HELP) String name,
      @Option(names = "--yes", description = "Do not ask for confirmation.") boolean confirmed)
      throws InterruptedException, IOException {
    TableStatus status = description(name).status();
    if (status.table() != null) {
      report().warnOfAbandoning(status);
      if (!confirmed && !userAgrees()) {
        throw new CommandException("Nothing was given up. Answer yes, or pass --yes.");
      }
    }
    command(name, "/abandon");
  }

  private boolean userAgrees() throws IOException {
    terminal().prompt("Give them up? (yes/no) ");
    String answer = new BufferedReader(new InputStreamReader(System.in, UTF_8)).readLine();
    return answer != null && answer.strip().matches("(?i)y|yes");
  }

  private TableDescription description(String name) throws InterruptedException {
    return broker.connect().get(pathOf(name), TableDescription.class);
  }

  private void command(String name, String action) throws InterruptedException {
    terminal().line(broker.connect().post(pathOf(name) + action, Outcome.class).message());
  }

  private static String pathOf(String name) {
    if (name.matches("\\.{0,2}")) {
      throw new CommandException("NAME must be a topic or a table.");
    }
    return TableRoutes.PATH + "/" + BrokerClient.segment(name);
  }

  private TableReport report() {
    return new TableReport(terminal(), Clock.systemUTC());
  }

  private Terminal terminal() {
    return new Terminal(spec.commandLine().getOut());
  }
}
