package io.frazil.broker.produce;

import static org.apache.kafka.common.acl.AclOperation.IDEMPOTENT_WRITE;
import static org.apache.kafka.common.acl.AclOperation.WRITE;

import io.frazil.broker.security.Caller;
import io.frazil.broker.security.Right;
import io.frazil.wal.sequence.ProducerIds;
import org.apache.kafka.common.errors.CoordinatorLoadInProgressException;
import org.apache.kafka.common.errors.RetriableException;
import org.apache.kafka.common.errors.UnsupportedVersionException;
import org.apache.kafka.common.message.InitProducerIdResponseData;
import org.apache.kafka.common.requests.InitProducerIdRequest;

/** InitProducerId. As in Kafka, an idempotent producer gets a new id each time that it asks. */
public final class InitProducerIdHandler {
  private final ProducerIds producerIds;

  public InitProducerIdHandler(ProducerIds producerIds) {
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

  /** Now and then waits for the database. */
  public InitProducerIdResponseData initProducerId(InitProducerIdRequest request) {
    if (request.data().transactionalId() != null) {
      throw new UnsupportedVersionException("This broker does not support transactions.");
    }
    try {
      return new InitProducerIdResponseData().setProducerId(producerIds.next());
    } catch (RetriableException e) {
      // Of the retriable errors, this is the one that every client retries here.
      throw new CoordinatorLoadInProgressException(e.getMessage(), e);
    }
  }
}
