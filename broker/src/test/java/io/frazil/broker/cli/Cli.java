package io.frazil.broker.cli;

import java.io.PrintWriter;
import java.io.StringWriter;

/** One run of the command line in this process. */
record Cli(int status, String out, String err) {
  static Cli run(String... arguments) {
    var out = new StringWriter();
    var err = new StringWriter();
    int status = Frazil.run(new PrintWriter(out), new PrintWriter(err), arguments);
    return new Cli(status, out.toString(), err.toString());
  }
}
