package io.frazil.testkit.aws;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import io.frazil.testkit.S3Server;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.Function;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.TableIdentifier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One AWS account with a bucket for the log and one catalog. Every call must be signed and allowed
 * by the caller's policy, which for the broker starts as the shipped one.
 */
public final class FakeAws implements AutoCloseable {
  public static final String ACCOUNT = "111122223333";
  public static final String REGION = S3Server.REGION;
  public static final String TABLE_BUCKET_ARN =
      "arn:aws:s3tables:" + REGION + ":" + ACCOUNT + ":bucket/lake";

  private static final Logger LOG = LoggerFactory.getLogger(FakeAws.class);

  static {
    System.setProperty("sun.net.httpserver.nodelay", "true");
  }

  private final Iam iam = new Iam();
  private final TableStore store = new TableStore();
  private final Maintenance maintenance = new Maintenance(store);
  private final String storageBucket = S3Server.shared().newBucket();
  private final Queue<String> refusals = new ConcurrentLinkedQueue<>();
  private final ExecutorService threads = Executors.newCachedThreadPool();
  private final List<HttpServer> servers = new ArrayList<>();
  private final Dialect dialect;
  private final String policyFile;
  private final IcebergEndpoint iceberg;
  private final URI serviceEndpoint;
  private final URI s3Endpoint;
  private final URI stsEndpoint;

  private FakeAws(Function<TableStore, Dialect> rules, String policyFile) {
    this.policyFile = policyFile;
    dialect = rules.apply(store);
    iceberg = new IcebergEndpoint(dialect, store);
    serviceEndpoint = listen(this::serveCatalog, FakeAws::asCatalogError);
    s3Endpoint = listen(new ObjectGuard(iam, TABLE_BUCKET_ARN)::serve, (call, no) -> no.asS3());
    stsEndpoint = listen(iam::assumeRole, (call, no) -> no.asSts());
    iam.attach(shippedPolicy());
  }

  public static FakeAws withS3Tables() {
    return new FakeAws(store -> new S3TablesDialect(TABLE_BUCKET_ARN, store), "iam-policy.json");
  }

  public static FakeAws withGlue() {
    return new FakeAws(store -> new GlueDialect(), "iam-policy-glue.json");
  }

  /** What a broker is given on AWS but for its database, and the endpoints that keep it here. */
  public Map<String, String> brokerSettings() {
    Map<String, String> settings = new HashMap<>();
    settings.put("storage.url", "s3://" + storageBucket + "/frazil");
    settings.put("storage.s3.endpoint", s3Endpoint.toString());
    settings.put("catalog.warehouse", dialect.warehouse());
    settings.put("catalog.uri", catalogUrl().toString());
    settings.put("catalog.s3.endpoint", s3Endpoint.toString());
    if (dialect instanceof GlueDialect) {
      // On AWS, the endpoint's host name tells these.
      settings.put("catalog.rest.signing-name", dialect.signingName());
      settings.put("catalog.rest.signing-region", REGION);
    }
    return settings;
  }

  /** The properties of a plain Iceberg client that may do anything. */
  public Map<String, String> readerProperties() {
    return Map.ofEntries(
        Map.entry("uri", catalogUrl().toString()),
        Map.entry("warehouse", dialect.warehouse()),
        Map.entry("rest.auth.type", "sigv4"),
        Map.entry("rest.auth.sigv4.delegate-auth-type", "none"),
        Map.entry("rest.signing-name", dialect.signingName()),
        Map.entry("rest.access-key-id", Iam.READER_KEY),
        Map.entry("rest.secret-access-key", Iam.READER_SECRET),
        Map.entry("rest-metrics-reporting-enabled", "false"),
        Map.entry("s3.endpoint", s3Endpoint.toString()),
        Map.entry("s3.access-key-id", Iam.READER_KEY),
        Map.entry("s3.secret-access-key", Iam.READER_SECRET));
  }

  public URI catalogUrl() {
    return serviceEndpoint.resolve("/iceberg");
  }

  /** For {@code AWS_ENDPOINT_URL_STS}, without which assuming a role would call Amazon. */
  public URI stsEndpoint() {
    return stsEndpoint;
  }

  /** The policy under {@code config/} for this catalog, with this account's ARNs. */
  public Policy shippedPolicy() {
    return Policy.shipped(
        policyFile,
        Map.of(
            "storage_bucket_arn",
            "arn:aws:s3:::" + storageBucket,
            "table_bucket_arn",
            TABLE_BUCKET_ARN,
            "glue_arn_prefix",
            GlueDialect.ARN_PREFIX,
            "namespace",
            "kafka"));
  }

  public Iam iam() {
    return iam;
  }

  public Maintenance maintenance() {
    return maintenance;
  }

  /** Each call that was denied, or broke a rule of its service. */
  public List<String> refusals() {
    return List.copyOf(refusals);
  }

  /** Throttles this many of the next calls to the catalog, in the service's own way. */
  public void throttle(int calls) {
    iceberg.callsToThrottle.set(calls);
  }

  public boolean isThrottling() {
    return iceberg.callsToThrottle.get() > 0;
  }

  /** From now on, hands out credentials for a table's files with the table, as Lake Formation. */
  public void vendCredentials() {
    iceberg.configByLocation =
        location -> {
          String files = location.replace("s3://", "arn:aws:s3:::") + "/*";
          Iam.Session session = iam.newSession(new Policy(Set.of(new Policy.Grant("s3:*", files))));
          return Map.of(
              "s3.access-key-id", session.accessKey(),
              "s3.secret-access-key", session.secret(),
              "s3.session-token", session.token());
        };
  }

  public void createNamespace(String namespace) {
    store.namespaces.add(namespace);
  }

  /** With their namespaces. */
  public List<String> tableNames() {
    return store.all().stream().map(table -> table.name.toString()).sorted().toList();
  }

  /** A table as the service itself reads and changes it. */
  public Table table(String name) {
    return store.get(TableIdentifier.parse(name)).asTable();
  }

  public void drop(String table) {
    store.drop(TableIdentifier.parse(table));
  }

  @Override
  public void close() {
    servers.forEach(server -> server.stop(0));
    threads.shutdownNow();
    store.close();
  }

  private Answer serveCatalog(Call call) {
    Iam.Caller caller = iam.authenticate(call, REGION, dialect.signingName());
    return isControlPlane(call) && dialect instanceof S3TablesDialect s3Tables
        ? maintenance.serve(call, caller, s3Tables)
        : iceberg.serve(call, caller);
  }

  private static Answer asCatalogError(Call call, Refusal refusal) {
    return isControlPlane(call) ? refusal.asAwsJson() : refusal.asIceberg();
  }

  private static boolean isControlPlane(Call call) {
    return call.rawPath.startsWith("/tables/");
  }

  private interface ErrorFormat {
    Answer of(Call call, Refusal refusal);
  }

  private URI listen(Function<Call, Answer> service, ErrorFormat errors) {
    try {
      var server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
      server.createContext("/", exchange -> answer(exchange, service, errors));
      server.setExecutor(threads);
      server.start();
      servers.add(server);
      return URI.create("http://127.0.0.1:" + server.getAddress().getPort());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private void answer(HttpExchange exchange, Function<Call, Answer> service, ErrorFormat errors)
      throws IOException {
    try (exchange) {
      var call = new Call(exchange);
      Answer answer;
      try {
        answer = service.apply(call);
      } catch (Refusal refusal) {
        if (refusal.isClientsFault()) {
          refusals.add("%s %s: %s".formatted(call.method, call.rawPath, refusal.getMessage()));
        }
        answer = errors.of(call, refusal);
      } catch (RuntimeException e) {
        LOG.warn("The stand-in failed on {} {}", call.method, call.rawPath, e);
        answer = errors.of(call, new Refusal(500, "InternalError", e.toString()));
      }
      answer.sendTo(exchange);
    }
  }
}
