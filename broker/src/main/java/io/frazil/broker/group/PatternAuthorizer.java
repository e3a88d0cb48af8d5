package io.frazil.broker.group;

import io.frazil.broker.security.Caller;
import io.frazil.broker.security.Right;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletionStage;
import org.apache.kafka.common.Endpoint;
import org.apache.kafka.common.acl.AclBinding;
import org.apache.kafka.common.acl.AclBindingFilter;
import org.apache.kafka.server.authorizer.AclCreateResult;
import org.apache.kafka.server.authorizer.AclDeleteResult;
import org.apache.kafka.server.authorizer.Action;
import org.apache.kafka.server.authorizer.AuthorizableRequestContext;
import org.apache.kafka.server.authorizer.AuthorizationResult;
import org.apache.kafka.server.authorizer.Authorizer;
import org.apache.kafka.server.authorizer.AuthorizerServerInfo;

/** Keeps the topics that a member may not describe out of what its pattern matches. */
final class PatternAuthorizer implements Authorizer {
  @Override
  public List<AuthorizationResult> authorize(
      AuthorizableRequestContext context, List<Action> actions) {
    Caller caller = ((CallContext) context).caller();
    return actions.stream()
        .map(
            action ->
                new Right(
                    action.operation(),
                    action.resourcePattern().resourceType(),
                    action.resourcePattern().name()))
        .map(right -> caller.may(right) ? AuthorizationResult.ALLOWED : AuthorizationResult.DENIED)
        .toList();
  }

  @Override
  public Map<Endpoint, CompletionStage<Void>> start(AuthorizerServerInfo server) {
    return Map.of();
  }

  @Override
  public List<CompletionStage<AclCreateResult>> createAcls(
      AuthorizableRequestContext context, List<AclBinding> acls) {
    throw new UnsupportedOperationException();
  }

  @Override
  public List<CompletionStage<AclDeleteResult>> deleteAcls(
      AuthorizableRequestContext context, List<AclBindingFilter> filters) {
    throw new UnsupportedOperationException();
  }

  @Override
  public Iterable<AclBinding> acls(AclBindingFilter filter) {
    throw new UnsupportedOperationException();
  }

  @Override
  public void configure(Map<String, ?> settings) {}

  @Override
  public void close() {}
}
