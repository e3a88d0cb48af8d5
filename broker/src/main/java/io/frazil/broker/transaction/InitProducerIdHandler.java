package io.frazil.broker.transaction;

import static org.apache.kafka.common.acl.AclOperation.IDEMPOTENT_WRITE;
import static org.apache.kafka.common.acl.AclOperation.WRITE;

import io.frazil.broker.security.Caller;
import io.frazil.broker.security.Right;
import io.frazil.wal.sequence.ProducerIds;
import io.frazil.wal.transaction.ProducerEpoch;
import io.frazil.wal.transaction.Transactions;
import org.apache.kafka.common.errors.InvalidRequestException;
import org.apache.kafka.common.message.InitProducerIdRequestData;
import org.apache.kafka.common.message.InitProducerIdResponseData;
import org.apache.kafka.common.record.internal.RecordBatch;
import org.apache.kafka.common.requests.InitProducerIdRequest;

/** InitProducerId. As in Kafka, an idempotent producer gets a new id each time that it asks. */
public final class InitProducerIdHandler {
  private static final short FIRST_VERSION_WITH_FENCED = 4;

  private final ProducerIds producerIds;
  private final Transactions transactions;

  public InitProducerIdHandler(ProducerIds producerIds, Transactions transactions) {
    this.transactions = transactions;
    this.producerIds = producerIds;
  }

  /** Kafka's rule: an idempotent producer needs only to be able to write somewhere. */
  public static void guard(InitProducerIdRequest request, Caller caller) {
    String transactionalId = request.data().transactionalId();
    if (transactionalId != null) {
      caller.require(Right.onTransactionalId(WRITE, transactionalId));
    } else if (!caller.mayOnSomeTopic(WRITE)) {
      caller.require(Right.onCluster(IDEMPOTENT_WRITE));
    }
  }

  /** Waits for the database. */
  public InitProducerIdResponseData initProducerId(InitProducerIdRequest request) {
    ProducerEpoch producer =
        CoordinatorErrors.translate(
            request.version() >= FIRST_VERSION_WITH_FENCED, () -> producerFor(request.data()));
    return new InitProducerIdResponseData()
        .setProducerId(producer.producerId())
        .setProducerEpoch(producer.epoch());
  }

  private ProducerEpoch producerFor(InitProducerIdRequestData request) {
    var caller = new ProducerEpoch(request.producerId(), request.producerEpoch());
    if ((caller.producerId() == RecordBatch.NO_PRODUCER_ID)
        != (caller.epoch() == RecordBatch.NO_PRODUCER_EPOCH)) {
      throw new InvalidRequestException("Give both a producer id and its epoch, or neither.");
    }
    String id = request.transactionalId();
    return id == null
        ? new ProducerEpoch(producerIds.next(), (short) 0)
        : transactions.init(
            CoordinatorErrors.requireId(id), request.transactionTimeoutMs(), caller);
  }
}
