package io.frazil.broker.kafka;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.CompletableFuture.supplyAsync;

import io.frazil.broker.admin.AlterConfigsHandlers;
import io.frazil.broker.admin.CreateTopicsHandler;
import io.frazil.broker.admin.DescribeConfigsHandler;
import io.frazil.broker.admin.SettingsCatalog;
import io.frazil.broker.admin.TopicChangeHandlers;
import io.frazil.broker.cluster.ClusterHandlers;
import io.frazil.broker.cluster.MetadataHandler;
import io.frazil.broker.cluster.TopicFinder;
import io.frazil.broker.fetch.FetchHandler;
import io.frazil.broker.fetch.ListOffsetsHandler;
import io.frazil.broker.produce.InitProducerIdHandler;
import io.frazil.broker.produce.ProduceHandler;
import io.frazil.broker.security.Right;
import io.frazil.protocol.api.ApiHandler;
import io.frazil.protocol.api.Apis;
import io.frazil.wal.Wal;
import io.micrometer.core.instrument.MeterRegistry;
import io.netty.util.concurrent.DefaultThreadFactory;
import java.util.Collections;
import java.util.EnumMap;
import java.util.Map;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.Function;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.common.protocol.ApiKeys;
import org.apache.kafka.common.protocol.ApiMessage;
import org.apache.kafka.common.requests.AbstractRequest;
import org.apache.kafka.common.requests.AlterConfigsRequest;
import org.apache.kafka.common.requests.CreatePartitionsRequest;
import org.apache.kafka.common.requests.CreateTopicsRequest;
import org.apache.kafka.common.requests.DeleteTopicsRequest;
import org.apache.kafka.common.requests.DescribeClusterRequest;
import org.apache.kafka.common.requests.DescribeConfigsRequest;
import org.apache.kafka.common.requests.FetchRequest;
import org.apache.kafka.common.requests.FindCoordinatorRequest;
import org.apache.kafka.common.requests.IncrementalAlterConfigsRequest;
import org.apache.kafka.common.requests.InitProducerIdRequest;
import org.apache.kafka.common.requests.ListOffsetsRequest;
import org.apache.kafka.common.requests.MetadataRequest;
import org.apache.kafka.common.requests.ProduceRequest;

/** Every Kafka API that the broker serves, with its handler and the right that it needs. */
public final class KafkaApis implements AutoCloseable {
  private static final int WORKERS = 4;

  /** For work that waits for the database. A connection has one such request at a time. */
  private final ExecutorService workers =
      Executors.newFixedThreadPool(WORKERS, new DefaultThreadFactory("kafka-worker", true));

  private final Map<ApiKeys, Right> rights = new EnumMap<>(ApiKeys.class);
  private final Wal wal;
  private final Apis apis;
  private final TopicFinder finder;
  private final FetchHandler fetch;

  private KafkaApis(
      Wal wal, KafkaApisConfig config, SettingsCatalog catalog, MeterRegistry meters) {
    this.wal = wal;
    apis =
        new Apis(wal.identity().clusterId().toString(), () -> wal.membership().self().brokerId());
    rights.put(ApiKeys.API_VERSIONS, Right.NONE);
    finder = new TopicFinder(wal.topics(), workers);
    fetch = new FetchHandler(wal.reader(), finder, config.maxFetchBytes(), workers, meters);
    addRecordApis();
    addClusterApis(config);
    addAdminApis(config, catalog);
  }

  /**
   * Makes the handlers. Close them after the server, and before the log.
   *
   * @param brokerDefinition the broker settings that DescribeConfigs shows, passwords hidden
   * @param brokerSettings all that were set, among them {@link KafkaApisConfig}'s and the defaults
   *     for topics
   */
  public static KafkaApis create(
      Wal wal,
      ConfigDef brokerDefinition,
      Map<String, String> brokerSettings,
      MeterRegistry meters) {
    var catalog = new SettingsCatalog(brokerDefinition, brokerSettings);
    return new KafkaApis(wal, KafkaApisConfig.from(brokerSettings), catalog, meters);
  }

  /** What the server serves. */
  public Apis apis() {
    return apis;
  }

  public Map<ApiKeys, Right> rights() {
    return Collections.unmodifiableMap(rights);
  }

  @Override
  public void close() {
    fetch.close();
    workers.shutdown();
  }

  private void addRecordApis() {
    var producerIds = new InitProducerIdHandler(wal.producerIds());
    add(ApiKeys.PRODUCE, ProduceRequest.class, Right.WRITE_TOPIC, new ProduceHandler(wal, finder));
    add(
        ApiKeys.INIT_PRODUCER_ID,
        InitProducerIdRequest.class,
        Right.WRITE_TOPIC,
        request -> supplyAsync(() -> producerIds.initProducerId(request.body()), workers));
    add(ApiKeys.FETCH, FetchRequest.class, Right.READ_TOPIC, fetch);
    add(
        ApiKeys.LIST_OFFSETS,
        ListOffsetsRequest.class,
        Right.DESCRIBE_TOPIC,
        new ListOffsetsHandler(wal.reader(), finder, workers));
  }

  private void addClusterApis(KafkaApisConfig config) {
    var cluster = new ClusterHandlers(wal);
    add(
        ApiKeys.METADATA,
        MetadataRequest.class,
        Right.DESCRIBE_TOPIC,
        new MetadataHandler(wal, finder, config.newTopics(), workers));
    add(
        ApiKeys.DESCRIBE_CLUSTER,
        DescribeClusterRequest.class,
        Right.DESCRIBE_CLUSTER,
        request -> completedFuture(cluster.describeCluster(request.body())));
    add(
        ApiKeys.FIND_COORDINATOR,
        FindCoordinatorRequest.class,
        Right.DESCRIBE_GROUP,
        request -> completedFuture(cluster.findCoordinator(request.body())));
  }

  private void addAdminApis(KafkaApisConfig config, SettingsCatalog catalog) {
    var create = new CreateTopicsHandler(wal.topics(), catalog, config.newTopics());
    var change = new TopicChangeHandlers(wal.topics(), finder);
    var describe = new DescribeConfigsHandler(finder, wal.membership(), catalog);
    var alter = new AlterConfigsHandlers(wal.topics(), finder, catalog);
    add(
        ApiKeys.CREATE_TOPICS,
        CreateTopicsRequest.class,
        Right.CREATE_TOPIC,
        admin(create::createTopics));
    add(
        ApiKeys.DELETE_TOPICS,
        DeleteTopicsRequest.class,
        Right.DELETE_TOPIC,
        admin(change::deleteTopics));
    add(
        ApiKeys.CREATE_PARTITIONS,
        CreatePartitionsRequest.class,
        Right.ALTER_TOPIC,
        admin(change::createPartitions));
    add(
        ApiKeys.DESCRIBE_CONFIGS,
        DescribeConfigsRequest.class,
        Right.DESCRIBE_CONFIGS,
        admin(describe::describeConfigs));
    add(
        ApiKeys.ALTER_CONFIGS,
        AlterConfigsRequest.class,
        Right.ALTER_CONFIGS,
        admin(alter::alterConfigs));
    add(
        ApiKeys.INCREMENTAL_ALTER_CONFIGS,
        IncrementalAlterConfigsRequest.class,
        Right.ALTER_CONFIGS,
        admin(alter::incrementalAlterConfigs));
  }

  /** Runs on a worker, and sees what was done through any broker before it. */
  private <T extends AbstractRequest> ApiHandler<T> admin(Function<T, ApiMessage> handler) {
    return request ->
        finder.refreshed().thenApplyAsync(fresh -> handler.apply(request.body()), workers);
  }

  private <T extends AbstractRequest> void add(
      ApiKeys api, Class<T> type, Right right, ApiHandler<T> handler) {
    apis.register(api, type, handler);
    rights.put(api, right);
  }
}
