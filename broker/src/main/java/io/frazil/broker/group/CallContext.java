package io.frazil.broker.group;

import io.frazil.broker.security.Caller;
import io.frazil.protocol.api.Request;
import java.net.InetAddress;
import org.apache.kafka.common.security.auth.KafkaPrincipal;
import org.apache.kafka.common.security.auth.SecurityProtocol;
import org.apache.kafka.server.authorizer.AuthorizableRequestContext;

/** A request as Kafka's coordinator wants to know it. */
public record CallContext(Request<?> request, Caller caller) implements AuthorizableRequestContext {
  @Override
  public String listenerName() {
    return request.session().listener();
  }

  /** The coordinator never asks, and nor do the ACLs. */
  @Override
  public SecurityProtocol securityProtocol() {
    return SecurityProtocol.PLAINTEXT;
  }

  @Override
  public KafkaPrincipal principal() {
    return caller.principal();
  }

  @Override
  public InetAddress clientAddress() {
    return request.session().clientAddress();
  }

  @Override
  public int requestType() {
    return request.body().apiKey().id;
  }

  @Override
  public int requestVersion() {
    return request.body().version();
  }

  @Override
  public String clientId() {
    return request.clientId();
  }

  @Override
  public int correlationId() {
    return 0;
  }
}
