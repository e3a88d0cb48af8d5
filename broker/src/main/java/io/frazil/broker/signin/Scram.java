package io.frazil.broker.signin;

import io.frazil.broker.user.ScramSecret;
import io.frazil.broker.user.Users;
import io.frazil.protocol.signin.Identity;
import io.frazil.protocol.signin.SaslExchange.Step;
import java.net.InetAddress;
import java.security.GeneralSecurityException;
import java.security.MessageDigest;
import java.security.SecureRandom;
import javax.security.sasl.SaslException;
import org.apache.kafka.common.security.scram.ScramCredential;
import org.apache.kafka.common.security.scram.internals.ScramFormatter;
import org.apache.kafka.common.security.scram.internals.ScramMechanism;
import org.apache.kafka.common.security.scram.internals.ScramMessages.ClientFinalMessage;
import org.apache.kafka.common.security.scram.internals.ScramMessages.ClientFirstMessage;
import org.apache.kafka.common.security.scram.internals.ScramMessages.ServerFinalMessage;
import org.apache.kafka.common.security.scram.internals.ScramMessages.ServerFirstMessage;
import org.jspecify.annotations.Nullable;

/**
 * One run of SCRAM (RFC 5802), on Kafka's messages and functions. Kafka's own server class would
 * turn away librdkafka before 2.6.1, which repeats its nonce.
 */
final class Scram {
  /** Kafka's patterns recurse on each character. */
  private static final int MAX_MESSAGE_BYTES = 1024;

  private record Begun(
      String name, ScramSecret password, ClientFirstMessage client, ServerFirstMessage server) {}

  private final ScramMechanism mechanism;
  private final Users users;
  private final Secrets secrets;
  private final InetAddress client;
  private final SecureRandom random;
  private @Nullable Begun begun;

  Scram(
      ScramMechanism mechanism,
      Users users,
      Secrets secrets,
      InetAddress client,
      SecureRandom random) {
    this.mechanism = mechanism;
    this.users = users;
    this.secrets = secrets;
    this.client = client;
    this.random = random;
  }

  Step respond(byte[] message) {
    if (message.length > MAX_MESSAGE_BYTES) {
      throw Mechanisms.malformed(mechanism.mechanismName());
    }
    try {
      return begun == null
          ? begin(new ClientFirstMessage(message))
          : finish(begun, new ClientFinalMessage(message));
    } catch (SaslException | GeneralSecurityException | IllegalArgumentException e) {
      // The exception quotes the message, which may be a password meant for another mechanism.
      throw Mechanisms.malformed(mechanism.mechanismName());
    }
  }

  private Step begin(ClientFirstMessage first) {
    String name = ScramFormatter.username(first.saslName());
    Mechanisms.refuseImpersonation(ScramFormatter.username(first.authorizationId()), name);
    ScramSecret password = users.passwordOrDecoy(name, mechanism);
    var challenge =
        new ServerFirstMessage(
            first.nonce(),
            ScramFormatter.secureRandomString(random),
            password.credential().salt(),
            password.iterations());
    begun = new Begun(name, password, first, challenge);
    return Step.challenge(challenge.toBytes());
  }

  private Step finish(Begun run, ClientFinalMessage last) throws GeneralSecurityException {
    ScramFormatter functions = ScramSecret.formatter(mechanism);
    ScramCredential keys = run.password().credential();
    byte[] signature =
        functions.clientSignature(keys.storedKey(), run.client(), run.server(), last);
    byte[] provenKey = functions.storedKey(signature, last.proof());
    Identity identity =
        secrets.byProof(
            run.name(),
            run.password(),
            client,
            () ->
                last.nonce().endsWith(run.server().nonce())
                    && MessageDigest.isEqual(provenKey, keys.storedKey()));
    byte[] ours = functions.serverSignature(keys.serverKey(), run.client(), run.server(), last);
    return Step.done(new ServerFinalMessage(null, ours).toBytes(), identity);
  }
}
