package io.frazil.wal.transaction;

/** Kafka's states, less those in between, which nobody can see here. */
public enum TransactionState {
  EMPTY("Empty"),
  ONGOING("Ongoing"),
  COMPLETE_COMMIT("CompleteCommit"),
  COMPLETE_ABORT("CompleteAbort");

  private final String kafkaName;

  TransactionState(String kafkaName) {
    this.kafkaName = kafkaName;
  }

  public String kafkaName() {
    return kafkaName;
  }
}
