package io.frazil.broker.transaction;

import static org.apache.kafka.common.acl.AclOperation.CLUSTER_ACTION;
import static org.apache.kafka.common.acl.AclOperation.WRITE;

import io.frazil.broker.cluster.TopicFinder;
import io.frazil.broker.cluster.TopicRef;
import io.frazil.broker.security.Caller;
import io.frazil.broker.security.Right;
import io.frazil.wal.topic.PartitionId;
import io.frazil.wal.topic.Topic;
import io.frazil.wal.transaction.ProducerEpoch;
import io.frazil.wal.transaction.TransactionReports;
import io.frazil.wal.transaction.Transactions;
import java.util.Collection;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.ApiException;
import org.apache.kafka.common.message.AddPartitionsToTxnRequestData.AddPartitionsToTxnTransaction;
import org.apache.kafka.common.message.AddPartitionsToTxnResponseData;
import org.apache.kafka.common.message.AddPartitionsToTxnResponseData.AddPartitionsToTxnResult;
import org.apache.kafka.common.protocol.Errors;
import org.apache.kafka.common.requests.AddPartitionsToTxnRequest;
import org.apache.kafka.common.requests.AddPartitionsToTxnResponse;

/** AddPartitionsToTxn, which adds all of a transaction's partitions or none. */
public final class AddPartitionsHandler {
  private static final short FIRST_VERSION_WITH_FENCED = 2;
  private static final short FIRST_VERSION_FOR_BROKERS = 4;

  private final Transactions transactions;
  private final TransactionReports reports;
  private final TopicFinder finder;

  public AddPartitionsHandler(
      Transactions transactions, TransactionReports reports, TopicFinder finder) {
    this.transactions = transactions;
    this.reports = reports;
    this.finder = finder;
  }

  public static void guard(AddPartitionsToTxnRequest request, Caller caller) {
    caller.require(
        request.version() >= FIRST_VERSION_FOR_BROKERS
            ? Right.onCluster(CLUSTER_ACTION)
            : Right.onTransactionalId(WRITE, request.data().v3AndBelowTransactionalId()));
  }

  /** Waits for the database. */
  public AddPartitionsToTxnResponseData addPartitions(
      AddPartitionsToTxnRequest request, Caller caller) {
    var reply = new AddPartitionsToTxnResponseData();
    if (request.version() < FIRST_VERSION_FOR_BROKERS) {
      var only = request.normalizeRequest().data().transactions().iterator().next();
      return reply.setResultsByTopicV3AndBelow(
          answer(only, request.version(), caller).topicResults());
    }
    request
        .data()
        .transactions()
        .forEach(each -> reply.resultsByTransaction().add(answer(each, request.version(), caller)));
    return reply;
  }

  private AddPartitionsToTxnResult answer(
      AddPartitionsToTxnTransaction wanted, short version, Caller caller) {
    Map<TopicPartition, PartitionId> found = new HashMap<>();
    Map<TopicPartition, Errors> errors = new HashMap<>();
    for (TopicPartition partition : AddPartitionsToTxnRequest.getPartitions(wanted.topics())) {
      try {
        var ref = new TopicRef.Name(partition.topic());
        Topic topic =
            version >= FIRST_VERSION_FOR_BROKERS
                ? finder.find(ref).orElseThrow(ref::unknown)
                : finder.require(ref, caller, WRITE);
        found.put(partition, TopicFinder.partition(topic, partition.partition()));
      } catch (ApiException e) {
        errors.put(partition, Errors.forException(e));
      }
    }
    Function<PartitionId, Errors> outcome =
        errors.isEmpty()
            ? attempt(wanted, found.values(), version)
            : partition -> Errors.OPERATION_NOT_ATTEMPTED;
    found.forEach((name, partition) -> errors.put(name, outcome.apply(partition)));
    return AddPartitionsToTxnResponse.resultForTransaction(wanted.transactionalId(), errors);
  }

  private Function<PartitionId, Errors> attempt(
      AddPartitionsToTxnTransaction wanted, Collection<PartitionId> partitions, short version) {
    try {
      return CoordinatorErrors.translate(
          version >= FIRST_VERSION_WITH_FENCED, () -> addOrVerify(wanted, partitions));
    } catch (ApiException e) {
      return partition -> Errors.forException(e);
    }
  }

  private Function<PartitionId, Errors> addOrVerify(
      AddPartitionsToTxnTransaction wanted, Collection<PartitionId> partitions) {
    String id = CoordinatorErrors.requireId(wanted.transactionalId());
    var producer = new ProducerEpoch(wanted.producerId(), wanted.producerEpoch());
    if (wanted.verifyOnly()) {
      Set<PartitionId> enlisted = Set.copyOf(reports.enlistedBy(id, producer));
      return partition -> enlisted.contains(partition) ? Errors.NONE : Errors.TRANSACTION_ABORTABLE;
    }
    transactions.enlist(id, producer, partitions);
    return partition -> Errors.NONE;
  }
}
