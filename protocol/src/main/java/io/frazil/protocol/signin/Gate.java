package io.frazil.protocol.signin;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.frazil.protocol.Listener;
import io.frazil.protocol.api.Apis;
import io.frazil.protocol.api.Request;
import io.frazil.protocol.api.Session;
import io.frazil.protocol.frame.BadFrameException;
import io.frazil.protocol.frame.RequestFrame;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.apache.kafka.common.errors.AuthenticationException;
import org.apache.kafka.common.errors.IllegalSaslStateException;
import org.apache.kafka.common.errors.SaslAuthenticationException;
import org.apache.kafka.common.message.SaslAuthenticateResponseData;
import org.apache.kafka.common.message.SaslHandshakeResponseData;
import org.apache.kafka.common.protocol.ApiKeys;
import org.apache.kafka.common.protocol.ApiMessage;
import org.apache.kafka.common.protocol.Errors;
import org.apache.kafka.common.requests.AbstractRequest;
import org.apache.kafka.common.requests.SaslAuthenticateRequest;
import org.apache.kafka.common.requests.SaslHandshakeRequest;
import org.apache.kafka.common.security.auth.SecurityProtocol;
import org.jspecify.annotations.Nullable;

/**
 * Stands between one connection and the handlers: it runs SASL, and lets other requests through
 * only while the client's identity holds. All calls are on the connection's event loop.
 */
public final class Gate {
  private static final Set<ApiKeys> OPEN_TO_ALL =
      Set.of(ApiKeys.API_VERSIONS, ApiKeys.SASL_HANDSHAKE, ApiKeys.SASL_AUTHENTICATE);

  private final boolean usesSasl;
  private final Session session;
  private final Apis apis;
  private final SignInRules rules;
  private @Nullable Identity identity;
  private Instant sessionEnd = Instant.MAX;
  private @Nullable SaslExchange exchange;
  private boolean bareMessages;
  private @Nullable String failure;

  public Gate(Listener listener, Session session, Apis apis, SignInRules rules) {
    this.usesSasl = listener.usesSasl();
    this.session = session;
    this.apis = apis;
    this.rules = rules;
    identity = listener.protocol() == SecurityProtocol.PLAINTEXT ? Identity.ANONYMOUS : null;
  }

  public Session session() {
    return session;
  }

  /** Whether the client has yet to get in for the first time. */
  public boolean isSigningIn() {
    return identity == null;
  }

  /** Why the connection must end, if it must. */
  public Optional<String> refusal() {
    return Optional.ofNullable(failure);
  }

  /** Refuses a client whose secret has been removed. */
  public void checkRevocation() {
    if (identity != null && identity.revoked().getAsBoolean()) {
      failure = "the password or key of %s has been removed".formatted(identity.principal());
    }
  }

  /** Takes what a finished TLS handshake proves. Where there is SASL, that decides instead. */
  public void tlsEstablished(Supplier<Identity> peer) {
    if (!usesSasl) {
      try {
        admit(peer.get());
      } catch (AuthenticationException e) {
        failure = e.getMessage();
      }
    }
  }

  /**
   * Parses a frame that the client may send now.
   *
   * @throws BadFrameException for any other
   */
  public RequestFrame parse(ByteBuffer frame) {
    if (bareMessages) {
      return RequestFrame.bareSasl(frame);
    }
    if (identity == null && !isOpenToAll(frame)) {
      throw new BadFrameException(
          "it sent a request before signing in; check the client's security.protocol");
    }
    return RequestFrame.parse(frame, apis.served());
  }

  /** Whether a request that was parsed may run now. If not, there is a {@link #refusal}. */
  public boolean stillAdmits(ApiKeys api) {
    // An idle client may still renew an ended session, so only other requests end the connection.
    if (OPEN_TO_ALL.contains(api)) {
      return true;
    }
    checkRevocation();
    if (!rules.clock().instant().isBefore(sessionEnd)) {
      failure = "the session of %s has expired".formatted(session.principal());
    }
    return failure == null;
  }

  public CompletableFuture<? extends ApiMessage> handle(Request<AbstractRequest> request) {
    if (usesSasl && request.body() instanceof SaslHandshakeRequest handshake) {
      return completedFuture(handshake(handshake));
    }
    if (usesSasl && request.body() instanceof SaslAuthenticateRequest message) {
      return authenticate(message.data().authBytes());
    }
    return apis.handle(request);
  }

  private static boolean isOpenToAll(ByteBuffer frame) {
    return frame.remaining() >= Short.BYTES
        && ApiKeys.hasId(frame.getShort(0))
        && OPEN_TO_ALL.contains(ApiKeys.forId(frame.getShort(0)));
  }

  private SaslHandshakeResponseData handshake(SaslHandshakeRequest request) {
    List<String> offered = rules.mechanisms().names();
    var reply = new SaslHandshakeResponseData().setMechanisms(offered);
    if (failure != null || exchange != null || (identity != null && request.version() == 0)) {
      failure = "it sent a SASL handshake out of turn";
      return reply.setErrorCode(Errors.ILLEGAL_SASL_STATE.code());
    }
    if (!offered.contains(request.data().mechanism())) {
      failure = "it asked for a SASL mechanism other than " + offered;
      return reply.setErrorCode(Errors.UNSUPPORTED_SASL_MECHANISM.code());
    }
    exchange = rules.mechanisms().begin(request.data().mechanism(), session.clientAddress());
    bareMessages = request.version() == 0;
    return reply;
  }

  private CompletableFuture<SaslAuthenticateResponseData> authenticate(byte[] message) {
    if (exchange == null) {
      return failLater(new IllegalSaslStateException("SaslHandshake must come first."));
    }
    return exchange
        .respond(message)
        .thenApplyAsync(this::proceed, session.eventLoop())
        .exceptionallyComposeAsync(this::failLater, session.eventLoop());
  }

  private SaslAuthenticateResponseData proceed(SaslExchange.Step step) {
    var reply = new SaslAuthenticateResponseData().setAuthBytes(step.reply().array());
    if (step.identity().isEmpty()) {
      return reply;
    }
    admit(step.identity().get());
    exchange = null;
    bareMessages = false;
    Instant now = rules.clock().instant();
    if (!rules.maxSession().isZero() && now.plus(rules.maxSession()).isBefore(sessionEnd)) {
      sessionEnd = now.plus(rules.maxSession());
    }
    // A lifetime of 0 means one without end.
    return sessionEnd.equals(Instant.MAX)
        ? reply
        : reply.setSessionLifetimeMs(Math.max(1, sessionEnd.toEpochMilli() - now.toEpochMilli()));
  }

  private void admit(Identity proven) {
    if (identity != null && !identity.principal().equals(proven.principal())) {
      throw new SaslAuthenticationException(
          "A connection cannot change from %s to %s."
              .formatted(identity.principal(), proven.principal()));
    }
    identity = proven;
    sessionEnd = proven.expiry();
    session.signedInAs(proven.principal());
  }

  private CompletableFuture<SaslAuthenticateResponseData> failLater(Throwable thrown) {
    exchange = null;
    var reply = new CompletableFuture<SaslAuthenticateResponseData>();
    Runnable fail =
        () -> {
          Throwable cause = Errors.maybeUnwrapException(thrown);
          failure = "its sign-in failed: " + cause.getMessage();
          reply.completeExceptionally(cause);
        };
    var unused =
        session.eventLoop().schedule(fail, rules.failureDelay().toNanos(), TimeUnit.NANOSECONDS);
    return reply;
  }
}
