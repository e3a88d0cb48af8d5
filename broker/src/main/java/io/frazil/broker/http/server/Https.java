package io.frazil.broker.http.server;

import io.frazil.broker.settings.HttpListener;
import io.frazil.protocol.tls.TlsKeys;
import javax.net.ssl.SSLContext;
import org.eclipse.jetty.server.Connector;
import org.eclipse.jetty.server.HttpConfiguration;
import org.eclipse.jetty.server.HttpConnectionFactory;
import org.eclipse.jetty.server.SecureRequestCustomizer;
import org.eclipse.jetty.server.Server;
import org.eclipse.jetty.server.ServerConnector;
import org.eclipse.jetty.util.ssl.SslContextFactory;

/** Jetty's connector for an https listener. */
final class Https {
  private Https() {}

  static Connector connector(
      Server server, HttpConfiguration http, HttpListener listener, TlsKeys keys) {
    var factory = new SslContextFactory.Server();
    // Never required: health checks have no certificate, and other callers may have a password.
    factory.setWantClientAuth(keys.takesClientCertificates());
    factory.setRenegotiationAllowed(false);
    keys.watch(context -> use(factory, context));
    // Probes and scrapers call a pod by its address, which no certificate names.
    http.addCustomizer(new SecureRequestCustomizer(/* sniHostCheck= */ false));
    var connector = new ServerConnector(server, factory, new HttpConnectionFactory(http));
    connector.setHost(listener.host());
    connector.setPort(listener.port());
    return connector;
  }

  private static void use(SslContextFactory factory, SSLContext context) {
    try {
      factory.reload(same -> same.setSslContext(context));
    } catch (Exception e) {
      throw new IllegalStateException("The HTTP port cannot take up the TLS keys", e);
    }
  }
}
