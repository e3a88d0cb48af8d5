package io.frazil.broker.kafka;

import static org.assertj.core.api.Assertions.assertThat;

import io.frazil.testkit.Postgres;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.ListTransactionsOptions;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.protocol.Errors;
import org.junit.jupiter.api.Test;

/** Clients are offered protocol version 2, as by default. */
class PostgresTransactionsTest extends TransactionsContract {
  private final String databaseUrl = Postgres.newDatabaseUrl();

  @Override
  Map<String, String> settings() {
    return Map.of("metadata.url", databaseUrl);
  }

  @Test
  void anotherBrokerCarriesOnWhenOneDiesRightAfterItsCommit() throws Exception {
    WireTransaction wire;
    try (var doomed = new WireBroker(dataDir, settings(), clock)) {
      wire = new WireTransaction(doomed.connect(), topic);
      assertThat(wire.produce(0, 12)).isEqualTo(Errors.NONE);
      // The producer never hears this answer.
      assertThat(wire.endAs(wire.producer, true, 5).errorCode()).isZero();
    }
    assertThat(clients.committed(0)).hasSize(1);

    wire.client = broker.connect();
    assertThat(wire.end(true, 5)).isEqualTo(Errors.NONE);
    assertThat(wire.produce(0, 12)).isEqualTo(Errors.NONE);
    assertThat(wire.end(true, 5)).isEqualTo(Errors.NONE);
    assertThat(clients.committed(0)).hasSize(2);
  }

  @Test
  void producersThatShareBothPartitionsOfTwoBrokersNeverDeadlock() throws Exception {
    ExecutorService threads = Executors.newCachedThreadPool();
    try (var second = new WireBroker(dataDir, settings(), clock);
        var others = new TransactionClients("127.0.0.1:" + second.port(), topic.name(), 300)) {
      broker.wal.membership().runOnce();
      List<Future<List<String>>> runs = new ArrayList<>();
      for (int index = 0; index < 4; index++) {
        String name = "p" + index;
        var producer = (index % 2 == 0 ? clients : others).producer(name, 60_000);
        runs.add(threads.submit(() -> abortEveryThird(producer, name)));
      }
      List<String> committed = new ArrayList<>();
      for (var run : runs) {
        committed.addAll(run.get());
      }
      assertThat(clients.committed(0)).containsExactlyInAnyOrderElementsOf(committed);
      assertThat(others.committed(1)).containsExactlyInAnyOrderElementsOf(committed);
      try (Admin admin = Admin.create(Map.of("bootstrap.servers", "127.0.0.1:" + second.port()))) {
        var options =
            new ListTransactionsOptions().filterOnTransactionalIdPattern(topic.name() + "-.*");
        assertThat(admin.listTransactions(options).all().get()).hasSize(runs.size());
      }
    } finally {
      threads.shutdownNow();
    }
    broker.wal.membership().runOnce();
  }

  private List<String> abortEveryThird(KafkaProducer<String, String> producer, String name)
      throws Exception {
    List<String> committed = new ArrayList<>();
    for (int round = 0; round < 15; round++) {
      String value = name + "-" + round;
      producer.beginTransaction();
      var first = producer.send(new ProducerRecord<>(topic.name(), round % 2, null, value));
      clients.send(producer, 1 - round % 2, value);
      first.get();
      if (round % 3 == 0) {
        producer.abortTransaction();
      } else {
        producer.commitTransaction();
        committed.add(value);
      }
    }
    return committed;
  }
}
