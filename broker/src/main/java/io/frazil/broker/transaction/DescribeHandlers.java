package io.frazil.broker.transaction;

import static org.apache.kafka.common.acl.AclOperation.DESCRIBE;
import static org.apache.kafka.common.acl.AclOperation.READ;

import io.frazil.broker.cluster.TopicFinder;
import io.frazil.broker.cluster.TopicRef;
import io.frazil.broker.security.Caller;
import io.frazil.broker.security.Right;
import io.frazil.protocol.api.ApiErrors;
import io.frazil.wal.sequence.ProducerTable;
import io.frazil.wal.topic.PartitionId;
import io.frazil.wal.topic.Topic;
import io.frazil.wal.transaction.Transaction;
import io.frazil.wal.transaction.TransactionReports;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.errors.ApiException;
import org.apache.kafka.common.message.DescribeProducersResponseData;
import org.apache.kafka.common.message.DescribeProducersResponseData.PartitionResponse;
import org.apache.kafka.common.message.DescribeProducersResponseData.TopicResponse;
import org.apache.kafka.common.message.DescribeTransactionsResponseData;
import org.apache.kafka.common.message.DescribeTransactionsResponseData.TopicData;
import org.apache.kafka.common.protocol.Errors;
import org.apache.kafka.common.requests.ApiError;
import org.apache.kafka.common.requests.DescribeProducersRequest;
import org.apache.kafka.common.requests.DescribeTransactionsRequest;

/** DescribeTransactions and DescribeProducers. Both wait for the database. */
public final class DescribeHandlers {
  private final TransactionReports reports;
  private final TopicFinder finder;

  public DescribeHandlers(TransactionReports reports, TopicFinder finder) {
    this.reports = reports;
    this.finder = finder;
  }

  public DescribeTransactionsResponseData describeTransactions(
      DescribeTransactionsRequest request, Caller caller) {
    var reply = new DescribeTransactionsResponseData();
    for (String id : request.data().transactionalIds()) {
      var answer = new DescribeTransactionsResponseData.TransactionState().setTransactionalId(id);
      reply.transactionStates().add(answer);
      try {
        caller.require(Right.onTransactionalId(DESCRIBE, id));
        CoordinatorErrors.translate(true, () -> describe(answer, caller));
      } catch (ApiException e) {
        answer.setErrorCode(Errors.forException(e).code());
      }
    }
    return reply;
  }

  private DescribeTransactionsResponseData.TransactionState describe(
      DescribeTransactionsResponseData.TransactionState answer, Caller caller) {
    Transaction found =
        reports
            .find(CoordinatorErrors.requireId(answer.transactionalId()))
            .orElseThrow(Errors.TRANSACTIONAL_ID_NOT_FOUND::exception);
    Map<Uuid, List<Integer>> byTopic =
        reports.partitionsOf(found).stream()
            .collect(
                Collectors.groupingBy(
                    PartitionId::topicId,
                    Collectors.mapping(PartitionId::partition, Collectors.toList())));
    byTopic.forEach(
        (topicId, partitions) ->
            finder
                .find(new TopicRef.Id(topicId))
                .filter(topic -> caller.may(Right.onTopic(DESCRIBE, topic.name())))
                .ifPresent(
                    topic ->
                        answer
                            .topics()
                            .add(
                                new TopicData().setTopic(topic.name()).setPartitions(partitions))));
    return answer
        .setProducerId(found.producer().producerId())
        .setProducerEpoch(found.producer().epoch())
        .setTransactionState(found.state().kafkaName())
        .setTransactionTimeoutMs(found.timeoutMs())
        .setTransactionStartTimeMs(found.startedAt());
  }

  public DescribeProducersResponseData describeProducers(
      DescribeProducersRequest request, Caller caller) {
    var reply = new DescribeProducersResponseData();
    for (var topic : request.data().topics()) {
      var topicReply = new TopicResponse().setName(topic.name());
      reply.topics().add(topicReply);
      for (int index : new LinkedHashSet<>(topic.partitionIndexes())) {
        var answer = new PartitionResponse().setPartitionIndex(index);
        topicReply.partitions().add(answer);
        try {
          org.apache.kafka.common.internals.Topic.validate(topic.name());
          Topic found = finder.require(new TopicRef.Name(topic.name()), caller, READ);
          answer.setActiveProducers(
              reports.producersOf(TopicFinder.partition(found, index)).stream()
                  .map(DescribeHandlers::stateOf)
                  .toList());
        } catch (ApiException e) {
          ApiError error = ApiErrors.of(e);
          answer.setErrorCode(error.error().code()).setErrorMessage(error.message());
        }
      }
    }
    return reply;
  }

  private static DescribeProducersResponseData.ProducerState stateOf(
      TransactionReports.ActiveProducer producer) {
    ProducerTable.Activity activity = producer.activity();
    return new DescribeProducersResponseData.ProducerState()
        .setProducerId(activity.producerId())
        .setProducerEpoch(activity.epoch())
        .setLastSequence(activity.lastSequence())
        .setLastTimestamp(activity.appendedAt())
        .setCurrentTxnStartOffset(producer.transactionStart().orElse(-1))
        .setCoordinatorEpoch(-1);
  }
}
