package io.frazil.lakehouse.fence;

import org.apache.iceberg.exceptions.CommitFailedException;

/**
 * The catalog did not confirm a commit. It may have landed all the same, even after a conflict,
 * which an HTTP client's second try gets from its first. Keep the files, reload the table and look.
 */
public final class UnconfirmedCommitException extends RuntimeException {
  private static final long serialVersionUID = 1;

  UnconfirmedCommitException(String table, RuntimeException cause) {
    super("The catalog did not confirm a commit to " + table, cause);
  }

  /** Whether the table had changed, so that trying again on its new state is likely to work. */
  public boolean isConflict() {
    return getCause() instanceof CommitFailedException;
  }
}
