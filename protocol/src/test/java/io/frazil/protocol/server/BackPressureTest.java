package io.frazil.protocol.server;

import static io.frazil.protocol.server.ScriptedServer.FETCH_VERSION;
import static io.frazil.protocol.server.ScriptedServer.MAX_REQUEST_BYTES;
import static io.frazil.protocol.server.ScriptedServer.PRODUCE_VERSION;
import static io.frazil.protocol.server.ScriptedServer.QUEUED_BYTES;
import static io.frazil.protocol.server.ScriptedServer.eventually;
import static io.frazil.protocol.server.ScriptedServer.fetch;
import static io.frazil.protocol.server.ScriptedServer.produce;
import static org.assertj.core.api.Assertions.assertThat;

import io.frazil.testkit.KafkaSocket;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import org.apache.kafka.common.message.FetchResponseData;
import org.apache.kafka.common.message.ProduceResponseData;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class BackPressureTest {
  @AutoClose private final ScriptedServer scripted = new ScriptedServer();

  @AutoClose("shutdownNow")
  private final ExecutorService senders = Executors.newCachedThreadPool();

  @Test
  void readingPausesAtTheBoundWhileSmallRequestsCarryOn() throws Exception {
    int requests = 200;
    KafkaSocket producer = scripted.connect();
    var sent =
        senders.submit(
            () -> {
              for (int i = 0; i < requests; i++) {
                producer.send(produce(1, 20_000), PRODUCE_VERSION);
              }
            });

    eventually(() -> scripted.gauge("connections.paused") == 1);
    scripted.connect().call(fetch(10, 0), FETCH_VERSION, FetchResponseData.class);
    for (int i = 0; i < requests; i++) {
      assertThat(scripted.gauge("queued.bytes")).isLessThan(QUEUED_BYTES + 100_000);
      scripted.nextProduce().complete(new ProduceResponseData());
    }

    sent.get();
    for (int i = 0; i < requests; i++) {
      producer.receive(ProduceResponseData.class);
    }
  }

  @Test
  void everyPartitionOfAProduceRequestCountsTowardTheBound() throws Exception {
    var request = produce(1, 70);
    var topic = request.topicData().iterator().next();
    topic.setPartitionData(Collections.nCopies(500, topic.partitionData().get(0)));
    scripted.connect().send(request, PRODUCE_VERSION);

    var answer = scripted.nextProduce();
    eventually(() -> scripted.gauge("queued.bytes") > 500 * 1024);
    answer.complete(new ProduceResponseData());
  }

  @Test
  void unfinishedFramesThatFillTheMemoryFinishInTurn() throws Exception {
    int frameBytes = 1_000_000;
    int firstPart = 60_000;
    List<KafkaSocket> producers = new ArrayList<>();
    List<Runnable> rests = new ArrayList<>();
    for (int i = 0; i < 6; i++) {
      KafkaSocket producer = scripted.connect();
      byte[] frame = producer.frame(produce(1, frameBytes), PRODUCE_VERSION);
      producer.write(Arrays.copyOf(frame, firstPart));
      producers.add(producer);
      rests.add(() -> producer.write(Arrays.copyOfRange(frame, firstPart, frame.length)));
    }
    eventually(() -> scripted.gauge("queued.bytes") >= QUEUED_BYTES);
    rests.forEach(senders::execute);

    for (int i = 0; i < producers.size(); i++) {
      var answer = scripted.nextProduce();
      assertThat(scripted.gauge("queued.bytes")).isLessThan(3L * frameBytes);
      answer.complete(new ProduceResponseData());
    }
    producers.forEach(producer -> producer.receive(ProduceResponseData.class));
  }

  @Test
  void announcingLargeFramesTakesNothingFromOthers() throws Exception {
    for (int i = 0; i < 20; i++) {
      scripted.connect().write(ByteBuffer.allocate(5).putInt(MAX_REQUEST_BYTES).array());
    }
    eventually(() -> scripted.gauge("queued.bytes") >= 20);

    assertThat(scripted.gauge("queued.bytes")).isLessThan(1000);
    assertProducingWorks();
  }

  @Test
  void aClientThatNeverReadsHoldsOneReplyAndLittleElse() throws Exception {
    KafkaSocket deaf = scripted.connect();
    for (int i = 0; i < 50; i++) {
      deaf.send(fetch(24 << 20, 0), FETCH_VERSION);
    }
    eventually(() -> scripted.fetchesStarted.get() > 0);

    assertProducingWorks();
    assertThat(scripted.fetchesStarted).hasValue(1);
    assertThat(scripted.gauge("buffer.bytes")).isLessThan(1 << 20);
  }

  private void assertProducingWorks() throws InterruptedException {
    KafkaSocket producer = scripted.connect();
    producer.send(produce(1, 200_000), PRODUCE_VERSION);
    scripted.nextProduce().complete(new ProduceResponseData());
    producer.receive(ProduceResponseData.class);
  }
}
