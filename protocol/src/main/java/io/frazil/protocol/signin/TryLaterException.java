package io.frazil.protocol.signin;

/** A secret could not be checked just now. Unlike a refusal, this makes clients try again. */
public final class TryLaterException extends RuntimeException {
  private static final long serialVersionUID = 1;

  public TryLaterException(String message) {
    super(message);
  }
}
