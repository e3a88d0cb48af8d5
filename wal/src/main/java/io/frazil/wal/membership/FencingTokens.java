package io.frazil.wal.membership;

import org.jdbi.v3.core.Handle;

/** The cluster's one source of fencing tokens. */
public final class FencingTokens {
  private FencingTokens() {}

  /**
   * Draws a token. Other draws wait until the transaction ends, so tokens rise in commit order,
   * which a sequence would not promise.
   */
  public static long next(Handle transaction) {
    return transaction
        .createQuery("UPDATE fencing_tokens SET newest = newest + 1 RETURNING newest")
        .mapTo(long.class)
        .one();
  }
}
