package io.frazil.broker.security.acl;

import java.net.InetAddress;
import org.apache.kafka.common.security.auth.KafkaPrincipal;
import org.apache.kafka.common.security.auth.SecurityProtocol;
import org.apache.kafka.server.authorizer.AuthorizableRequestContext;

/** What ACLs match a caller by. Kafka's authorizer wants the rest only for its own audit log. */
public record Client(KafkaPrincipal principal, InetAddress clientAddress)
    implements AuthorizableRequestContext {
  @Override
  public String listenerName() {
    return "";
  }

  @Override
  public SecurityProtocol securityProtocol() {
    return SecurityProtocol.PLAINTEXT;
  }

  @Override
  public int requestType() {
    return -1;
  }

  @Override
  public int requestVersion() {
    return -1;
  }

  @Override
  public String clientId() {
    return "";
  }

  @Override
  public int correlationId() {
    return -1;
  }
}
