package io.frazil.bench.system;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.frazil.testkit.Checkout;
import io.frazil.testkit.ChildProcess;
import io.frazil.testkit.MavenClasspath;
import io.frazil.testkit.Ports;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.catalog.Catalog;
import org.apache.kafka.common.Uuid;

/**
 * The peer: one Apache Kafka node, and a Connect worker that runs Iceberg's sink. Their settings
 * are the properties files beside this class.
 */
public final class KafkaWithConnect implements SystemUnderTest {
  private final Path directory;
  private final Tuning tuning;
  private final int kafkaPort = Ports.free();
  private final Map<String, String> placeholders = new HashMap<>();
  private final List<ChildProcess> servers = new ArrayList<>();
  private final Catalog catalog;

  public KafkaWithConnect(Path directory, Tuning tuning) {
    this.directory = directory;
    this.tuning = tuning;
    String catalogUri =
        "jdbc:sqlite:" + directory + "/catalog.db?journal_mode=WAL&busy_timeout=30000";
    placeholders.put("directory", directory.toString());
    placeholders.put("catalogUri", catalogUri);
    placeholders.put("kafkaPort", Integer.toString(kafkaPort));
    placeholders.put("controllerPort", Integer.toString(Ports.free()));
    placeholders.put("connectPort", Integer.toString(Ports.free()));
    catalog =
        CatalogClients.open(
            Map.of("type", "jdbc", "uri", catalogUri, "warehouse", directory.toString()));
    startKafka();
  }

  @Override
  public Map<String, String> connection() {
    return Map.of("bootstrap.servers", "127.0.0.1:" + kafkaPort);
  }

  @Override
  public void startTable(String topic) {
    placeholders.put("topic", topic);
    placeholders.put("table", SystemUnderTest.tableOf(topic).toString());
    ProcessBuilder worker =
        java(
            "connect.xml",
            "-Xmx2g",
            "org.apache.kafka.connect.cli.ConnectStandalone",
            settingsFile("worker.properties", Map.of()),
            settingsFile("sink.properties", tuning.settings()));
    servers.add(ChildProcess.start(worker, directory.resolve("connect.log")));
  }

  @Override
  public Catalog catalog() {
    return catalog;
  }

  @Override
  public List<ChildProcess> servers() {
    return List.copyOf(servers);
  }

  @Override
  public void close() {
    while (!servers.isEmpty()) {
      servers.remove(servers.size() - 1).stop();
    }
  }

  private void startKafka() {
    String settings = settingsFile("kafka.properties", Map.of());
    String clusterId = "--cluster-id=" + Uuid.randomUuid();
    Path log = directory.resolve("kafka.log");
    ChildProcess.run(
        java("kafka.xml", "kafka.tools.StorageTool", "format", clusterId, "--config=" + settings),
        log);
    ChildProcess kafka =
        ChildProcess.start(java("kafka.xml", "-Xmx1g", "kafka.Kafka", settings), log);
    servers.add(kafka);
    kafka.await("Kafka listens", () -> Ports.isListening(kafkaPort));
  }

  private ProcessBuilder java(String pom, String... arguments) {
    List<String> words = new ArrayList<>();
    words.add(ChildProcess.java());
    // Their scripts choose G1, which spends more CPU for the sake of short pauses.
    words.add("-XX:+UseParallelGC");
    words.add("-Dorg.slf4j.simpleLogger.defaultLogLevel=warn");
    words.addAll(tuning.jvmOptions());
    words.addAll(List.of(arguments));
    ProcessBuilder command = new ProcessBuilder(words).directory(directory.toFile());
    command.environment().put("CLASSPATH", MavenClasspath.resolve(KafkaWithConnect.class, pom));
    return command;
  }

  private String settingsFile(String name, Map<String, String> overrides) {
    try {
      String text = new String(Checkout.resource(KafkaWithConnect.class, name), UTF_8);
      for (Map.Entry<String, String> placeholder : placeholders.entrySet()) {
        text = text.replace("${" + placeholder.getKey() + "}", placeholder.getValue());
      }
      StringBuilder settings = new StringBuilder(text);
      overrides.forEach((key, value) -> settings.append(key + "=" + value + "\n"));
      return Files.writeString(directory.resolve(name), settings).toString();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
