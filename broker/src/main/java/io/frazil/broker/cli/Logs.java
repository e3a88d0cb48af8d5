package io.frazil.broker.cli;

import java.util.Map;

/** Sets up slf4j-simple. Its own system properties, given in {@code JAVA_OPTS}, win. */
final class Logs {
  private static final String PREFIX = "org.slf4j.simpleLogger.";

  private Logs() {}

  /** Call before the first logger is made. */
  static void configure() {
    Map.of(
            "defaultLogLevel", "warn",
            "showDateTime", "true",
            "dateTimeFormat", "yyyy-MM-dd'T'HH:mm:ss.SSSXXX",
            "showThreadName", "false",
            "showShortLogName", "true",
            // It logs a failure to start, with a trace, and then throws it for us to report.
            "log.io.javalin.Javalin", "off",
            // It warns that it lacks a native library, which nothing here needs.
            "log.org.apache.hadoop.util.NativeCodeLoader", "error")
        .forEach(Logs::setUnlessGiven);
  }

  /** Applies to those of Frazil's loggers that are made from now on. */
  static void setOwnLevel(String level) {
    setUnlessGiven("log.io.frazil", level);
  }

  private static void setUnlessGiven(String name, String value) {
    System.getProperties().putIfAbsent(PREFIX + name, value);
  }
}
