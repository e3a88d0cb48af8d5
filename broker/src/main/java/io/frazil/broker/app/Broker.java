package io.frazil.broker.app;

import io.frazil.broker.kafka.KafkaApis;
import io.frazil.broker.security.Access;
import io.frazil.catalog.Catalogs;
import io.frazil.lakehouse.Lakehouse;
import io.frazil.lakehouse.status.Tables;
import io.frazil.protocol.Listener;
import io.frazil.protocol.server.KafkaServer;
import io.frazil.wal.Wal;
import io.frazil.wal.membership.BrokerAddress;
import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import java.net.URI;
import java.time.Clock;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.catalog.Catalog;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A whole broker in this process. */
public final class Broker implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Broker.class);

  private final BrokerConfig config;
  private final Resources resources;
  private final HttpPort http;
  private final KafkaServer kafka;
  private final Catalogs catalogs;
  private final Lakehouse lakehouse;
  private final URI httpUrl;
  private boolean closed;

  /** Returns once it serves. If it cannot, it frees what it took and throws with the reason. */
  public static Broker start(Map<String, String> settings) {
    var resources = new Resources();
    try {
      return new Broker(settings, resources, Clock.systemUTC());
    } catch (RuntimeException e) {
      resources.close();
      throw e;
    }
  }

  private Broker(Map<String, String> settings, Resources resources, Clock clock) {
    config = BrokerConfig.from(settings);
    this.resources = resources;
    var meters = new PrometheusMeterRegistry(PrometheusConfig.DEFAULT);
    http = resources.add(HttpPort.open(config.process().httpListener(), meters));
    kafka = resources.add(KafkaServer.bind(config.protocol(), meters));

    Listener advertised = kafka.advertised();
    var address = new BrokerAddress(advertised.host(), advertised.port(), config.process().rack());
    Wal wal =
        resources.add(
            Wal.open(
                config.wal(),
                address,
                List.of(Lakehouse.MIGRATIONS, Access.MIGRATIONS),
                clock,
                meters));
    wal.start();
    Access access =
        resources.add(new Access(config.access().superUsers(), wal.database(), clock, meters));
    access.start();
    catalogs = resources.add(Catalogs.open(config.catalog(), wal.database().dataSource()));
    lakehouse =
        resources.add(new Lakehouse(config.lakehouse(), wal, catalogs::catalog, clock, meters));
    KafkaApis apis =
        resources.add(KafkaApis.create(wal, access, BrokerConfig.definition(), settings, meters));

    httpUrl = http.awaitUrl();
    lakehouse.start();
    kafka.serve(apis.apis());
    http.serve(new HttpPort.Backend(wal, access, catalogs, lakehouse));
  }

  public BrokerConfig config() {
    return config;
  }

  /** What a Kafka client's {@code bootstrap.servers} should say. */
  public String bootstrapServers() {
    return kafka.advertised().hostAndPort();
  }

  /** The HTTP port, with no trailing slash. */
  public URI httpUrl() {
    return httpUrl;
  }

  /** The catalog that holds the tables. Throws while it cannot be reached. */
  public Catalog catalog() {
    return catalogs.catalog();
  }

  public Tables tables() {
    return lakehouse.tables();
  }

  /** Lets clients finish first, then stops the compactor, and the log, which both need, last. */
  @Override
  public synchronized void close() {
    if (closed) {
      return;
    }
    closed = true;
    LOG.info("Stopping");
    http.reportStopping();
    try (resources;
        http) {
      kafka.close();
    }
    LOG.info("Stopped");
  }
}
