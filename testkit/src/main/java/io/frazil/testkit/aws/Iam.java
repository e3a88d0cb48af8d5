package io.frazil.testkit.aws;

import io.frazil.testkit.S3Server;
import io.frazil.testkit.aws.Policy.Grant;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;

/**
 * Who may do what. The broker has the keys in every test's environment; a reader may do anything,
 * and its calls are not recorded.
 */
public final class Iam {
  public static final String READER_KEY = "readerkey";
  public static final String READER_SECRET = "readersecret123";

  /** Temporary credentials. */
  public record Session(String accessKey, String secret, String token) {}

  private record Role(String externalId, Policy policy, Duration sessionLength) {}

  /** Whoever signed a request. */
  final class Caller {
    private final String secret;
    private final String token;
    private final Supplier<Policy> policy;
    private final boolean recorded;

    private Caller(String secret, String token, Supplier<Policy> policy, boolean recorded) {
      this.secret = secret;
      this.token = token;
      this.policy = policy;
      this.recorded = recorded;
    }

    boolean may(String action, String resource) {
      return policy.get().allows(new Grant(action, resource));
    }

    void needs(String action, String resource) {
      if (!may(action, resource)) {
        throw new Refusal(
            403,
            "AccessDenied",
            "User is not authorized to perform: %s on resource: %s".formatted(action, resource));
      }
      if (recorded) {
        allowedCalls.add(new Grant(action, resource));
      }
    }
  }

  private final Map<String, Caller> callers = new ConcurrentHashMap<>();
  private final Map<String, Role> roles = new ConcurrentHashMap<>();
  private final Set<Grant> allowedCalls = ConcurrentHashMap.newKeySet();
  private final AtomicInteger sessionCount = new AtomicInteger();
  private volatile Policy brokerPolicy = Policy.EVERYTHING;

  Iam() {
    callers.put(S3Server.ACCESS_KEY, new Caller(S3Server.SECRET_KEY, "", () -> brokerPolicy, true));
    callers.put(READER_KEY, new Caller(READER_SECRET, "", () -> Policy.EVERYTHING, false));
  }

  /** Replaces the broker's policy, from its next call on. */
  public void attach(Policy policy) {
    brokerPolicy = policy;
  }

  /** Makes a role that the broker or any web identity may assume, and returns its ARN. */
  public String newRole(String externalId, Policy policy, Duration sessionLength) {
    String arn = "arn:aws:iam::%s:role/%s".formatted(FakeAws.ACCOUNT, UUID.randomUUID());
    roles.put(arn, new Role(externalId, policy, sessionLength));
    return arn;
  }

  public Session newSession(Policy policy) {
    String id = Integer.toString(sessionCount.incrementAndGet());
    var session = new Session("ASIA" + id, "secret-" + id, "token-" + id);
    callers.put(
        session.accessKey(), new Caller(session.secret(), session.token(), () -> policy, true));
    return session;
  }

  public int sessionCount() {
    return sessionCount.get();
  }

  /** Each action and resource that a call needed and was allowed. */
  public Set<Grant> allowedCalls() {
    return Set.copyOf(allowedCalls);
  }

  Caller authenticate(Call call, String region, String service) {
    SigV4 signature = SigV4.of(call);
    Caller caller = callers.get(signature.accessKey());
    if (caller == null || !caller.token.equals(call.header("x-amz-security-token"))) {
      throw new Refusal(403, "InvalidClientTokenId", "The security token is invalid.");
    }
    signature.verify(call, caller.secret, region, service);
    return caller;
  }

  /** STS's AssumeRole, and AssumeRoleWithWebIdentity, which is not signed. */
  Answer assumeRole(Call call) {
    Map<String, String> form = Call.parseForm(call.text());
    if (!form.containsKey("WebIdentityToken")) {
      authenticate(call, FakeAws.REGION, "sts");
    }
    Role role = roles.get(form.getOrDefault("RoleArn", ""));
    if (role == null || !Objects.equals(role.externalId(), form.getOrDefault("ExternalId", ""))) {
      throw new Refusal(403, "AccessDenied", "User is not authorized to perform: sts:AssumeRole");
    }
    Session session = newSession(role.policy());
    return Answer.text(
        200,
        Map.of(),
        """
        <%1$sResponse><%1$sResult><Credentials><AccessKeyId>%2$s</AccessKeyId>\
        <SecretAccessKey>%3$s</SecretAccessKey><SessionToken>%4$s</SessionToken>\
        <Expiration>%5$s</Expiration></Credentials></%1$sResult></%1$sResponse>\
        """
            .formatted(
                form.get("Action"),
                session.accessKey(),
                session.secret(),
                session.token(),
                Instant.now().plus(role.sessionLength())));
  }
}
