package io.frazil.broker.e2e;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.frazil.broker.e2e.Order.Kind;
import io.frazil.broker.e2e.OrderTraffic.Acknowledged;
import io.frazil.catalog.files.TableFileIO;
import io.frazil.testkit.FrazilProcess;
import io.frazil.testkit.S3Server;
import io.frazil.testkit.aws.FakeAws;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.stream.IntStream;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotSummary;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.data.IcebergGenerics;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.exceptions.NoSuchTableException;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.rest.RESTCatalog;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.StringDeserializer;

/** Holds the log and the tables to what producers were told, through a consumer and Iceberg. */
final class OrderAudit implements AutoCloseable {
  private static final TableIdentifier TABLE = TableIdentifier.of("kafka", OrderTraffic.TOPIC);
  private static final TableIdentifier DEAD_LETTERS =
      TableIdentifier.of("kafka", OrderTraffic.TOPIC + "_dlq");
  private static final Duration PATIENCE = Duration.ofMinutes(3);

  private record Position(int partition, long offset) {}

  private record Logged(int partition, long offset, String key, String value) {}

  private final OrderTraffic traffic;
  private final RESTCatalog catalog = new RESTCatalog();

  private OrderAudit(OrderTraffic traffic, Map<String, String> access) {
    this.traffic = traffic;
    Map<String, String> properties = new HashMap<>(access);
    properties.put("io-impl", TableFileIO.class.getName());
    catalog.initialize("audit", properties);
  }

  static OrderAudit onLocalDisk(OrderTraffic traffic, FrazilProcess catalogServer) {
    return new OrderAudit(traffic, Map.of("uri", catalogServer.catalogUrl().toString()));
  }

  static OrderAudit onS3(OrderTraffic traffic, FrazilProcess catalogServer) {
    String endpoint = S3Server.shared().endpoint().toString();
    return new OrderAudit(
        traffic,
        Map.of(
            "uri",
            catalogServer.catalogUrl().toString(),
            "s3.endpoint",
            endpoint,
            "s3.path-style-access",
            "true"));
  }

  static OrderAudit onAws(OrderTraffic traffic, FakeAws aws) {
    return new OrderAudit(traffic, aws.readerProperties());
  }

  /** Waits until producers get answers and the table grows, so that a fault meets real work. */
  void awaitProgress() {
    int acknowledged = traffic.acknowledgedCount();
    long rows = rowCount(TABLE);
    await("more acknowledgements")
        .atMost(PATIENCE)
        .until(() -> traffic.acknowledgedCount() > acknowledged);
    await("more rows").atMost(PATIENCE).until(() -> rowCount(TABLE) > rows);
  }

  /** Ends the traffic, and checks that each order is once in the log and once in its table. */
  void verify() throws IOException {
    List<Acknowledged> acknowledged = new ArrayList<>(traffic.finish());
    acknowledged.sort(
        Comparator.comparingInt(Acknowledged::partition).thenComparingLong(Acknowledged::offset));
    verifyLog(acknowledged);
    verifyOrder(acknowledged);

    await("every row")
        .atMost(PATIENCE)
        .until(() -> rowCount(TABLE) + rowCount(DEAD_LETTERS), rows -> rows >= acknowledged.size());
    Map<Position, Order> unseen = new HashMap<>();
    acknowledged.forEach(a -> unseen.put(new Position(a.partition(), a.offset()), a.order()));
    tickOff(TABLE, unseen, OrderAudit::verifyRow);
    tickOff(DEAD_LETTERS, unseen, OrderAudit::verifyDeadLetter);
    assertThat(unseen).as("orders in neither table").isEmpty();
  }

  @Override
  public void close() throws IOException {
    catalog.close();
  }

  private void verifyLog(List<Acknowledged> acknowledged) {
    List<Logged> log = readLog();
    for (int i = 0; i < Math.min(log.size(), acknowledged.size()); i++) {
      Acknowledged told = acknowledged.get(i);
      Order order = told.order();
      assertThat(log.get(i))
          .isEqualTo(new Logged(told.partition(), told.offset(), order.key(), order.json()));
    }
    assertThat(log.size()).as("records in the log").isEqualTo(acknowledged.size());
  }

  /** Within a partition, each producer's orders stand as it sent them. */
  private static void verifyOrder(List<Acknowledged> byPosition) {
    Map<List<Integer>, Integer> lastNumbers = new HashMap<>();
    for (Acknowledged told : byPosition) {
      Order order = told.order();
      Integer last = lastNumbers.put(List.of(told.partition(), order.producer()), order.number());
      assertThat(order.number()).as("%s", told).isGreaterThan(last == null ? -1 : last);
    }
  }

  private List<Logged> readLog() {
    Map<String, Object> settings = Map.of("bootstrap.servers", traffic.bootstrapServers());
    List<TopicPartition> partitions =
        IntStream.range(0, OrderTraffic.PARTITIONS)
            .mapToObj(partition -> new TopicPartition(OrderTraffic.TOPIC, partition))
            .toList();
    List<Logged> log = new ArrayList<>();
    try (var consumer =
        new KafkaConsumer<>(settings, new StringDeserializer(), new StringDeserializer())) {
      consumer.assign(partitions);
      consumer.seekToBeginning(partitions);
      Map<TopicPartition, Long> ends = consumer.endOffsets(partitions);
      await("the end of the log")
          .atMost(PATIENCE)
          .pollInterval(Duration.ofMillis(1))
          .pollInSameThread()
          .until(
              () -> {
                consumer
                    .poll(Duration.ofMillis(200))
                    .forEach(
                        r -> log.add(new Logged(r.partition(), r.offset(), r.key(), r.value())));
                return partitions.stream().allMatch(p -> consumer.position(p) >= ends.get(p));
              });
    }
    log.sort(Comparator.comparingInt(Logged::partition));
    return log;
  }

  private void tickOff(
      TableIdentifier table, Map<Position, Order> unseen, BiConsumer<Record, Order> verifyContent)
      throws IOException {
    try (CloseableIterable<Record> rows = IcebergGenerics.read(catalog.loadTable(table)).build()) {
      for (Record row : rows) {
        Order order =
            unseen.remove(
                new Position(
                    (Integer) row.getField("_kafka_partition"),
                    (Long) row.getField("_kafka_offset")));
        assertThat(order).as("%s in %s is there twice, or was never sent", row, table).isNotNull();
        assertThat(row.getField("_kafka_key")).isEqualTo(order.key());
        verifyContent.accept(row, order);
      }
    }
  }

  private static void verifyRow(Record row, Order order) {
    assertThat(order.kind()).as("%s", row).isNotEqualTo(Kind.BROKEN);
    assertThat((Number) row.getField("price"))
        .as("%s", row)
        .extracting(Number::doubleValue)
        .isEqualTo(order.price());
    assertThat(row.getField(order.newestField())).as("%s", row).isEqualTo(order.key());
    if (order.kind() == Kind.MISFIT) {
      assertThat(row.getField("_rescued")).as("%s", row).isEqualTo("{\"quantity\":\"lots\"}");
    } else {
      assertThat(row.getField("quantity")).as("%s", row).isEqualTo((long) order.number());
    }
  }

  private static void verifyDeadLetter(Record row, Order order) {
    assertThat(order.kind()).as("%s", row).isEqualTo(Kind.BROKEN);
    assertThat(UTF_8.decode((ByteBuffer) row.getField("_kafka_value_bytes")).toString())
        .isEqualTo(order.json());
  }

  private long rowCount(TableIdentifier table) {
    return rowCount(catalog, table);
  }

  static long rowCount(RESTCatalog catalog, TableIdentifier table) {
    try {
      Snapshot snapshot = catalog.loadTable(table).currentSnapshot();
      return snapshot == null
          ? 0
          : Long.parseLong(snapshot.summary().get(SnapshotSummary.TOTAL_RECORDS_PROP));
    } catch (NoSuchTableException notYet) {
      return 0;
    }
  }
}
