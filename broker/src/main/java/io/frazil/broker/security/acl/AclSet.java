package io.frazil.broker.security.acl;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.acl.AclBinding;
import org.apache.kafka.common.acl.AclBindingFilter;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.metrics.Metrics;
import org.apache.kafka.common.metrics.internals.PluginMetricsImpl;
import org.apache.kafka.common.resource.PatternType;
import org.apache.kafka.common.resource.ResourcePattern;
import org.apache.kafka.common.resource.ResourceType;
import org.apache.kafka.metadata.authorizer.StandardAcl;
import org.apache.kafka.metadata.authorizer.StandardAuthorizer;
import org.apache.kafka.server.authorizer.Action;
import org.apache.kafka.server.authorizer.AuthorizationResult;
import org.jspecify.annotations.Nullable;

/** The ACLs at one moment. Answers are remembered, so a busy client pays one look-up a request. */
public final class AclSet {
  private static final int MAX_REMEMBERED_BYTES = 8 << 20;
  private static final int BYTES_PER_ANSWER = 200;

  /** Without a name, it asks about any resource of the type. */
  private record Question(
      Client client, AclOperation operation, ResourceType type, @Nullable String name) {
    int bytes() {
      return BYTES_PER_ANSWER + (name == null ? 0 : 2 * name.length());
    }
  }

  private final List<AclBinding> bindings;
  private final @Nullable StandardAuthorizer authorizer;
  private final Cache<Question, Boolean> answers =
      Caffeine.newBuilder()
          .executor(Runnable::run)
          .maximumWeight(MAX_REMEMBERED_BYTES)
          .<Question, Boolean>weigher((question, answer) -> question.bytes())
          .build();

  AclSet(Map<Uuid, AclBinding> byId) {
    bindings = List.copyOf(byId.values());
    // A broker without ACLs starts without loading the authorizer.
    authorizer = byId.isEmpty() ? null : authorizerOf(byId);
  }

  public boolean allows(Client client, AclOperation operation, ResourceType type, String name) {
    return answers.get(new Question(client, operation, type, name), this::decide);
  }

  public boolean allowsOnSome(Client client, AclOperation operation, ResourceType type) {
    return answers.get(new Question(client, operation, type, null), this::decide);
  }

  public List<AclBinding> matching(AclBindingFilter filter) {
    return bindings.stream().filter(filter::matches).toList();
  }

  private boolean decide(Question asked) {
    if (authorizer == null) {
      return false;
    }
    if (asked.name() == null) {
      return authorizer.authorizeByResourceType(asked.client(), asked.operation(), asked.type())
          == AuthorizationResult.ALLOWED;
    }
    var resource = new ResourcePattern(asked.type(), asked.name(), PatternType.LITERAL);
    var action = new Action(asked.operation(), resource, 1, false, false);
    return authorizer.authorize(asked.client(), List.of(action)).get(0)
        == AuthorizationResult.ALLOWED;
  }

  private static StandardAuthorizer authorizerOf(Map<Uuid, AclBinding> byId) {
    var authorizer = new StandardAuthorizer();
    authorizer.withPluginMetrics(new PluginMetricsImpl(new Metrics(), Map.of()));
    authorizer.loadSnapshot(
        byId.entrySet().stream()
            .collect(
                Collectors.toMap(
                    Map.Entry::getKey, entry -> StandardAcl.fromAclBinding(entry.getValue()))));
    authorizer.completeInitialLoad();
    return authorizer;
  }
}
