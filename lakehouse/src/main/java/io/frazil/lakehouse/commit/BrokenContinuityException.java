package io.frazil.lakehouse.commit;

/** A table no longer holds what we committed to it, so a person must say where to go on from. */
public final class BrokenContinuityException extends RuntimeException {
  private static final long serialVersionUID = 1;

  BrokenContinuityException(String table, String whatHappened) {
    super(
        ("The table %s %s. Say where to go on from with"
                + " `frazil table resume %s --from snapshot|log-start|now`.")
            .formatted(table, whatHappened, table));
  }
}
