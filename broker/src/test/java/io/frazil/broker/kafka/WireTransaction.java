package io.frazil.broker.kafka;

import static org.assertj.core.api.Assertions.assertThat;

import io.frazil.testkit.KafkaSocket;
import io.frazil.wal.topic.Topic;
import io.frazil.wal.transaction.ProducerEpoch;
import java.util.List;
import java.util.function.Function;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.compress.Compression;
import org.apache.kafka.common.message.AddOffsetsToTxnRequestData;
import org.apache.kafka.common.message.AddOffsetsToTxnResponseData;
import org.apache.kafka.common.message.AddPartitionsToTxnRequestData;
import org.apache.kafka.common.message.AddPartitionsToTxnResponseData;
import org.apache.kafka.common.message.DescribeProducersRequestData;
import org.apache.kafka.common.message.DescribeProducersResponseData;
import org.apache.kafka.common.message.DescribeTransactionsRequestData;
import org.apache.kafka.common.message.DescribeTransactionsResponseData;
import org.apache.kafka.common.message.EndTxnRequestData;
import org.apache.kafka.common.message.EndTxnResponseData;
import org.apache.kafka.common.message.InitProducerIdRequestData;
import org.apache.kafka.common.message.InitProducerIdResponseData;
import org.apache.kafka.common.message.ListTransactionsRequestData;
import org.apache.kafka.common.message.ListTransactionsResponseData;
import org.apache.kafka.common.message.ProduceResponseData;
import org.apache.kafka.common.message.TxnOffsetCommitResponseData;
import org.apache.kafka.common.protocol.ApiKeys;
import org.apache.kafka.common.protocol.Errors;
import org.apache.kafka.common.record.internal.MemoryRecords;
import org.apache.kafka.common.requests.AddPartitionsToTxnRequest;
import org.apache.kafka.common.requests.AddPartitionsToTxnResponse;

/** A transactional producer of one partition, request by request. Its id is the topic's name. */
public final class WireTransaction {

  private final Topic topic;
  private final String id;
  KafkaSocket client;
  ProducerEpoch producer;

  WireTransaction(KafkaSocket client, Topic topic) {
    this.client = client;
    this.topic = topic;
    id = topic.name();
    var reply = init(ProducerEpoch.NONE, 5);
    producer = new ProducerEpoch(reply.producerId(), reply.producerEpoch());
  }

  /** A request for partition 0, in the shape that the version has. */
  public static AddPartitionsToTxnRequestData addRequest(
      String id, ProducerEpoch producer, String topic, int version) {
    var request =
        AddPartitionsToTxnRequest.Builder.forClient(
                id, producer.producerId(), producer.epoch(), List.of(new TopicPartition(topic, 0)))
            .build();
    return (version < 4 ? request : request.normalizeRequest()).data();
  }

  public static DescribeProducersRequestData producersRequest(String topic) {
    var request = new DescribeProducersRequestData();
    request
        .topics()
        .add(
            new DescribeProducersRequestData.TopicRequest()
                .setName(topic)
                .setPartitionIndexes(List.of(0)));
    return request;
  }

  InitProducerIdResponseData init(ProducerEpoch caller, int version) {
    var request =
        new InitProducerIdRequestData()
            .setTransactionalId(id)
            .setTransactionTimeoutMs(60_000)
            .setProducerId(caller.producerId())
            .setProducerEpoch(caller.epoch());
    return client.call(request, version, InitProducerIdResponseData.class);
  }

  Errors add(int version) {
    var reply =
        client.call(
            addRequest(id, producer, topic.name(), version),
            version,
            AddPartitionsToTxnResponseData.class);
    return new AddPartitionsToTxnResponse(reply)
        .errors()
        .values()
        .iterator()
        .next()
        .values()
        .iterator()
        .next();
  }

  /** Sends one record. */
  Errors produce(int sequence, int version) {
    var records =
        MemoryRecords.withTransactionalRecords(
            Compression.NONE, producer.producerId(), producer.epoch(), sequence, Wire.records(1));
    var reply =
        client.call(
            Wire.produceRequest(topic, records).setTransactionalId(id),
            version,
            ProduceResponseData.class);
    return Errors.forCode(
        reply.responses().iterator().next().partitionResponses().get(0).errorCode());
  }

  Errors addOffsets(String group, int version) {
    var request =
        new AddOffsetsToTxnRequestData()
            .setTransactionalId(id)
            .setProducerId(producer.producerId())
            .setProducerEpoch(producer.epoch())
            .setGroupId(group);
    return Errors.forCode(
        client.call(request, version, AddOffsetsToTxnResponseData.class).errorCode());
  }

  Errors commitOffset(KafkaSocket coordinator, String group, long offset, int version) {
    var request =
        GroupWire.transactionalCommitRequest(group, topic, offset)
            .setTransactionalId(id)
            .setProducerId(producer.producerId())
            .setProducerEpoch(producer.epoch());
    var reply = coordinator.call(request, version, TxnOffsetCommitResponseData.class);
    return Errors.forCode(reply.topics().get(0).partitions().get(0).errorCode());
  }

  /** Ends the transaction, and goes on as the producer that the reply names. */
  Errors end(boolean commit, int version) {
    var reply = endAs(producer, commit, version);
    if (reply.producerId() >= 0) {
      producer = new ProducerEpoch(reply.producerId(), reply.producerEpoch());
    }
    return Errors.forCode(reply.errorCode());
  }

  EndTxnResponseData endAs(ProducerEpoch caller, boolean commit, int version) {
    var request =
        new EndTxnRequestData()
            .setTransactionalId(id)
            .setProducerId(caller.producerId())
            .setProducerEpoch(caller.epoch())
            .setCommitted(commit);
    return client.call(request, version, EndTxnResponseData.class);
  }

  DescribeTransactionsResponseData.TransactionState describe() {
    var request = new DescribeTransactionsRequestData().setTransactionalIds(List.of(id));
    return client
        .call(request, 0, DescribeTransactionsResponseData.class)
        .transactionStates()
        .get(0);
  }

  /** Runs a whole transaction, with one API at the given version. */
  void check(ApiKeys api, int version) {
    Function<ApiKeys, Integer> versionOf = each -> each == api ? version : 0;
    assertThat(add(versionOf.apply(ApiKeys.ADD_PARTITIONS_TO_TXN))).isEqualTo(Errors.NONE);
    assertThat(produce(0, 11)).isEqualTo(Errors.NONE);
    assertThat(describe().topics().find(topic.name()).partitions()).containsExactly(0);

    var ongoing = new ListTransactionsRequestData().setStateFilters(List.of("Ongoing", "Odd"));
    var listed =
        client.call(
            ongoing,
            versionOf.apply(ApiKeys.LIST_TRANSACTIONS),
            ListTransactionsResponseData.class);
    assertThat(listed.transactionStates()).anyMatch(each -> each.transactionalId().equals(id));
    assertThat(listed.unknownStateFilters()).containsExactly("Odd");

    var producers =
        client.call(
            producersRequest(topic.name()),
            versionOf.apply(ApiKeys.DESCRIBE_PRODUCERS),
            DescribeProducersResponseData.class);
    assertThat(producers.topics().iterator().next().partitions().get(0).activeProducers())
        .singleElement()
        .matches(
            each ->
                each.producerId() == producer.producerId() && each.currentTxnStartOffset() == 0);

    assertThat(end(true, versionOf.apply(ApiKeys.END_TXN))).isEqualTo(Errors.NONE);
    assertThat(describe().transactionState()).isEqualTo("CompleteCommit");
  }
}
