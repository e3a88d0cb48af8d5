package io.frazil.broker.transaction;

import java.util.function.Supplier;
import org.apache.kafka.common.errors.CoordinatorLoadInProgressException;
import org.apache.kafka.common.errors.InvalidProducerEpochException;
import org.apache.kafka.common.errors.InvalidRequestException;
import org.apache.kafka.common.errors.KafkaStorageException;
import org.apache.kafka.common.errors.ProducerFencedException;

/** Puts failures the way that clients expect them from a transaction coordinator. */
public final class CoordinatorErrors {
  private CoordinatorErrors() {}

  /**
   * Runs {@code work}.
   *
   * @param knowsFenced whether the request's version has the error PRODUCER_FENCED
   */
  public static <T> T translate(boolean knowsFenced, Supplier<T> work) {
    try {
      return work.get();
    } catch (ProducerFencedException e) {
      throw knowsFenced ? e : new InvalidProducerEpochException(e.getMessage());
    } catch (KafkaStorageException e) {
      // Of the retriable errors, this is the one that every client retries here.
      throw new CoordinatorLoadInProgressException(e.getMessage(), e);
    }
  }

  public static String requireId(String transactionalId) {
    if (transactionalId.isEmpty()) {
      throw new InvalidRequestException("A transactional id may not be empty.");
    }
    return transactionalId;
  }
}
