package io.frazil.testkit;

import java.util.ArrayList;
import java.util.List;

/** Apache Kafka's own command-line tools, as child JVMs. */
public final class KafkaTools {
  private KafkaTools() {}

  /** The command that runs a class of {@code org.apache.kafka.tools}. */
  public static ProcessBuilder command(String tool, String... arguments) {
    List<String> words =
        new ArrayList<>(
            List.of(
                ChildProcess.java(),
                "-Xmx256m",
                "-XX:TieredStopAtLevel=1",
                "-cp",
                MavenClasspath.resolve(KafkaTools.class, "kafka-tools.xml"),
                "org.apache.kafka.tools." + tool));
    words.addAll(List.of(arguments));
    return new ProcessBuilder(words);
  }
}
