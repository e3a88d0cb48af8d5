package io.frazil.protocol.frame;

/** A client sent what cannot be answered, so its connection must end. The message says what. */
public final class BadFrameException extends RuntimeException {
  private static final long serialVersionUID = 1;

  public BadFrameException(String message) {
    super(message);
  }

  BadFrameException(String message, Throwable cause) {
    super(message, cause);
  }
}
