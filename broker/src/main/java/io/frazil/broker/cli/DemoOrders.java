package io.frazil.broker.cli;

import io.frazil.lakehouse.rules.TableRules;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutionException;
import java.util.random.RandomGenerator;
import org.apache.kafka.clients.CommonClientConfigs;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.StringSerializer;

/** Sends made-up orders through Kafka's own producer. */
final class DemoOrders implements AutoCloseable {
  static final String TOPIC = "demo_orders";

  private record Product(String name, String price) {}

  private static final List<Product> PRODUCTS =
      List.of(
          new Product("ice axe", "129.5"),
          new Product("wool socks", "14.25"),
          new Product("thermos", "32.75"),
          new Product("snowshoes", "189.99"),
          new Product("headlamp", "45.5"));
  private static final List<String> CITIES =
      List.of("Oslo", "Sapporo", "Tromsø", "Ushuaia", "Whitehorse");

  private final RandomGenerator random;
  private final Producer<String, String> producer;

  DemoOrders(String bootstrapServers, RandomGenerator random)
      throws InterruptedException, ExecutionException {
    this.random = random;
    Map<String, Object> client =
        Map.of(CommonClientConfigs.BOOTSTRAP_SERVERS_CONFIG, bootstrapServers);
    try (Admin admin = Admin.create(client)) {
      if (!admin.listTopics().names().get().contains(TOPIC)) {
        var settings = Map.of(TableRules.ENABLE, "true", TableRules.COMMIT_INTERVAL, "1000");
        admin
            .createTopics(List.of(new NewTopic(TOPIC, 1, (short) 1).configs(settings)))
            .all()
            .get();
      }
    }
    producer = new KafkaProducer<>(client, new StringSerializer(), new StringSerializer());
  }

  /** Returns the order's offset once the broker has acknowledged it. */
  long sendOne() throws InterruptedException, ExecutionException {
    Product product = pick(PRODUCTS);
    String customer = "c" + random.nextInt(100, 1000);
    String order =
        """
        {"product": "%s", "quantity": %s, "price": %s, "customer": {"id": "%s", "city": "%s"}}\
        """
            .formatted(
                product.name(), random.nextInt(1, 5), product.price(), customer, pick(CITIES));
    return producer.send(new ProducerRecord<>(TOPIC, 0, customer, order)).get().offset();
  }

  @Override
  public void close() {
    producer.close();
  }

  private <T> T pick(List<T> choices) {
    return choices.get(random.nextInt(choices.size()));
  }
}
