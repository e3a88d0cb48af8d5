package io.frazil.protocol.server;

import io.frazil.protocol.frame.BadFrameException;
import io.frazil.protocol.signin.Gate;
import io.frazil.protocol.signin.Identity;
import io.frazil.protocol.tls.TlsKeys;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.handler.codec.DecoderException;
import io.netty.handler.ssl.NotSslRecordException;
import io.netty.handler.ssl.SslHandler;
import io.netty.handler.ssl.SslHandshakeCompletionEvent;
import java.security.cert.X509Certificate;
import javax.net.ssl.SSLException;
import javax.net.ssl.SSLPeerUnverifiedException;

/** Follows Netty's TLS handler: tells the gate who the peer is, and puts failures into words. */
final class TlsHandshake extends ChannelInboundHandlerAdapter {
  private final SslHandler tls;
  private final TlsKeys keys;
  private final Gate gate;

  TlsHandshake(SslHandler tls, TlsKeys keys, Gate gate) {
    this.tls = tls;
    this.keys = keys;
    this.gate = gate;
  }

  @Override
  public void userEventTriggered(ChannelHandlerContext context, Object event) {
    if (event instanceof SslHandshakeCompletionEvent handshake && handshake.isSuccess()) {
      gate.tlsEstablished(this::peer);
    }
    context.fireUserEventTriggered(event);
  }

  @Override
  public void exceptionCaught(ChannelHandlerContext context, Throwable failure) {
    if (failure instanceof DecoderException && failure.getCause() instanceof SSLException cause) {
      context.fireExceptionCaught(
          new BadFrameException(
              cause instanceof NotSslRecordException
                  ? "it does not speak TLS, and this port does; check the client's security.protocol"
                  : "TLS failed: " + innermost(cause).getMessage()));
    } else {
      context.fireExceptionCaught(failure);
    }
  }

  private static Throwable innermost(Throwable failure) {
    return failure.getCause() == null ? failure : innermost(failure.getCause());
  }

  private Identity peer() {
    try {
      return keys.identify((X509Certificate) tls.engine().getSession().getPeerCertificates()[0]);
    } catch (SSLPeerUnverifiedException noCertificate) {
      return Identity.ANONYMOUS;
    }
  }
}
