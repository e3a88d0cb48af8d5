package io.frazil.broker.signin;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.frazil.protocol.signin.Identity;
import io.frazil.protocol.signin.SaslExchange.Step;
import java.net.InetAddress;
import java.util.function.Function;
import javax.security.sasl.SaslException;
import org.apache.kafka.common.errors.SaslAuthenticationException;
import org.apache.kafka.common.security.oauthbearer.internals.OAuthBearerClientInitialResponse;

/** The SASL mechanisms that take one message. */
final class Mechanisms {
  static final String PLAIN = "PLAIN";
  static final String OAUTHBEARER = "OAUTHBEARER";

  private Mechanisms() {}

  /** RFC 4616. */
  static Step plain(byte[] message, Secrets secrets, InetAddress client) {
    String[] parts = new String(message, UTF_8).split("\0", -1);
    if (parts.length != 3) {
      throw malformed(PLAIN);
    }
    refuseImpersonation(parts[0], parts[1]);
    return Step.done(new byte[0], secrets.byName(parts[1], parts[2], client));
  }

  /** RFC 7628. A bad token fails at once, with a reason that clients show. */
  static Step oauthBearer(byte[] message, Function<String, Identity> tokens) {
    OAuthBearerClientInitialResponse parsed;
    try {
      parsed = new OAuthBearerClientInitialResponse(message);
    } catch (SaslException | StackOverflowError e) {
      // Kafka's pattern recurses on each extension.
      throw malformed(OAUTHBEARER);
    }
    Identity identity = tokens.apply(parsed.tokenValue());
    refuseImpersonation(parsed.authorizationId(), identity.principal().getName());
    return Step.done(new byte[0], identity);
  }

  static void refuseImpersonation(String authorizationId, String name) {
    if (!authorizationId.isEmpty() && !authorizationId.equals(name)) {
      throw new SaslAuthenticationException(
          "A client cannot act for another user. Leave the authorization id empty.");
    }
  }

  static SaslAuthenticationException malformed(String mechanism) {
    return new SaslAuthenticationException("The message is not valid " + mechanism + ".");
  }
}
