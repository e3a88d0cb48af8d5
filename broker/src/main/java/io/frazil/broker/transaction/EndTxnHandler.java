package io.frazil.broker.transaction;

import static org.apache.kafka.common.acl.AclOperation.WRITE;

import io.frazil.broker.security.Caller;
import io.frazil.broker.security.Right;
import io.frazil.wal.transaction.ProducerEpoch;
import io.frazil.wal.transaction.Transactions;
import org.apache.kafka.common.message.EndTxnRequestData;
import org.apache.kafka.common.message.EndTxnResponseData;
import org.apache.kafka.common.requests.EndTxnRequest;

/** EndTxn. The markers are in every partition by the time it answers. */
public final class EndTxnHandler {
  private static final short FIRST_VERSION_WITH_FENCED = 2;

  private final Transactions transactions;

  public EndTxnHandler(Transactions transactions) {
    this.transactions = transactions;
  }

  public static void guard(EndTxnRequest request, Caller caller) {
    caller.require(Right.onTransactionalId(WRITE, request.data().transactionalId()));
  }

  /** Waits for the database. */
  public EndTxnResponseData endTxn(EndTxnRequest request) {
    EndTxnRequestData data = request.data();
    ProducerEpoch next =
        CoordinatorErrors.translate(
            request.version() >= FIRST_VERSION_WITH_FENCED,
            () ->
                transactions.end(
                    CoordinatorErrors.requireId(data.transactionalId()),
                    new ProducerEpoch(data.producerId(), data.producerEpoch()),
                    data.committed(),
                    request.version() > EndTxnRequest.LAST_STABLE_VERSION_BEFORE_TRANSACTION_V2));
    return new EndTxnResponseData().setProducerId(next.producerId()).setProducerEpoch(next.epoch());
  }
}
