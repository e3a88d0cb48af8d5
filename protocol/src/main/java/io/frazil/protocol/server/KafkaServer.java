package io.frazil.protocol.server;

import io.frazil.protocol.Listener;
import io.frazil.protocol.ProtocolConfig;
import io.frazil.protocol.api.Apis;
import io.frazil.protocol.api.Session;
import io.frazil.protocol.log.ThrottledLog;
import io.frazil.protocol.signin.Gate;
import io.frazil.protocol.signin.SaslMechanisms;
import io.frazil.protocol.signin.SignInRules;
import io.frazil.protocol.tls.TlsKeys;
import io.micrometer.core.instrument.MeterRegistry;
import io.netty.bootstrap.ServerBootstrap;
import io.netty.buffer.PooledByteBufAllocator;
import io.netty.channel.AdaptiveRecvByteBufAllocator;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelInitializer;
import io.netty.channel.ChannelOption;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.MultiThreadIoEventLoopGroup;
import io.netty.channel.epoll.Epoll;
import io.netty.channel.epoll.EpollIoHandler;
import io.netty.channel.epoll.EpollServerSocketChannel;
import io.netty.channel.group.ChannelGroup;
import io.netty.channel.group.DefaultChannelGroup;
import io.netty.channel.nio.NioIoHandler;
import io.netty.channel.socket.nio.NioServerSocketChannel;
import io.netty.handler.ssl.SslHandler;
import io.netty.util.concurrent.DefaultThreadFactory;
import io.netty.util.concurrent.ImmediateEventExecutor;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Clock;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The Kafka listeners. {@link #bind} takes the ports, so that the advertised addresses are known
 * before the rest of the broker starts; clients that connect wait in the backlog until {@link
 * #serve}.
 */
public final class KafkaServer implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(KafkaServer.class);
  private static final Duration DRAIN_TIMEOUT = Duration.ofSeconds(15);
  private static final int PAGE_BYTES = 8192;
  private static final int CHUNK_ORDER = 9;

  private record Service(Apis apis, SignInRules rules, ThrottledLog faults) {}

  private final ProtocolConfig config;
  private final Optional<TlsKeys> tls;
  private final RequestMemory memory;
  private final ServerMetrics metrics;
  private final EventLoopGroup eventLoops;
  private final List<Channel> acceptors = new ArrayList<>();
  private final ChannelGroup connections = new DefaultChannelGroup(ImmediateEventExecutor.INSTANCE);
  private final CompletableFuture<Service> service = new CompletableFuture<>();
  private final List<Listener> advertised = new ArrayList<>();

  /**
   * One arena of 4 MiB chunks and no thread caches: buffers are few and large, so it stays small.
   */
  private final PooledByteBufAllocator buffers =
      new PooledByteBufAllocator(true, 1, 1, PAGE_BYTES, CHUNK_ORDER, 0, 0, false);

  private volatile boolean draining;

  private KafkaServer(ProtocolConfig config, Optional<TlsKeys> tls, MeterRegistry registry) {
    this.config = config;
    this.tls = tls;
    memory = new RequestMemory(config.maxQueuedBytes(), config.maxRequestBytes());
    metrics = new ServerMetrics(registry);
    eventLoops =
        new MultiThreadIoEventLoopGroup(
            config.networkThreads(),
            new DefaultThreadFactory("kafka-network"),
            Epoll.isAvailable() ? EpollIoHandler.newFactory() : NioIoHandler.newFactory());
    for (int i = 0; i < config.listeners().size(); i++) {
      Channel acceptor = listen(config.listeners().get(i));
      acceptors.add(acceptor);
      int boundPort = ((InetSocketAddress) acceptor.localAddress()).getPort();
      advertised.add(config.advertised().get(i).boundTo(boundPort));
    }
    registerGauges();
  }

  private Channel listen(Listener listener) {
    ChannelFuture bound = bootstrap(listener).bind(listener.socketAddress()).awaitUninterruptibly();
    if (!bound.isSuccess()) {
      stopEventLoops();
      throw new UncheckedIOException(
          "Cannot listen on %s: %s. Free that address, or set %s to another."
              .formatted(
                  listener,
                  Objects.requireNonNullElse(bound.cause().getMessage(), "the host is unknown"),
                  ProtocolConfig.LISTENERS),
          new IOException(bound.cause()));
    }
    return bound.channel();
  }

  /**
   * Binds the ports.
   *
   * @param tls present if a listener uses TLS
   * @throws UncheckedIOException if one is taken or its host is not this machine's
   */
  public static KafkaServer bind(
      ProtocolConfig config, Optional<TlsKeys> tls, MeterRegistry registry) {
    return new KafkaServer(config, tls, registry);
  }

  /** The addresses that clients are told, with the real ports in place of 0. */
  public List<Listener> advertised() {
    return List.copyOf(advertised);
  }

  /** Begins to accept connections. */
  public void serve(Apis apis, SaslMechanisms mechanisms, Clock clock) {
    var rules = new SignInRules(mechanisms, config.maxSession(), config.failureDelay(), clock);
    service.complete(new Service(apis, rules, new ThrottledLog(clock, LOG::warn)));
    acceptors.forEach(acceptor -> acceptor.config().setAutoRead(true));
  }

  /** Stops accepting, answers the requests that have arrived, and closes every connection. */
  @Override
  public void close() {
    if (draining) {
      return;
    }
    draining = true;
    acceptors.forEach(acceptor -> acceptor.close().awaitUninterruptibly());
    connections.forEach(channel -> channel.pipeline().fireUserEventTriggered(Connection.DRAIN));
    if (!connections.newCloseFuture().awaitUninterruptibly(DRAIN_TIMEOUT.toMillis())) {
      LOG.warn(
          "Closing {} Kafka connections that did not finish within {} s",
          connections.size(),
          DRAIN_TIMEOUT.toSeconds());
    }
    stopEventLoops();
  }

  private ServerBootstrap bootstrap(Listener listener) {
    return new ServerBootstrap()
        .group(eventLoops)
        .channel(
            Epoll.isAvailable() ? EpollServerSocketChannel.class : NioServerSocketChannel.class)
        .option(ChannelOption.AUTO_READ, false)
        .option(ChannelOption.SO_REUSEADDR, true)
        .childOption(ChannelOption.ALLOCATOR, buffers)
        .childOption(ChannelOption.TCP_NODELAY, true)
        .childOption(ChannelOption.SO_KEEPALIVE, true)
        .childOption(
            ChannelOption.RECVBUF_ALLOCATOR,
            new AdaptiveRecvByteBufAllocator(4096, 16_384, RequestMemory.SMALL_REQUEST_BYTES))
        .childHandler(
            new ChannelInitializer<>() {
              @Override
              protected void initChannel(Channel channel) {
                open(listener, channel);
              }
            });
  }

  private void open(Listener listener, Channel channel) {
    InetAddress client = ((InetSocketAddress) channel.remoteAddress()).getAddress();
    var session = new Session(listener.name(), client, channel.eventLoop());
    Service served = service.join();
    var gate = new Gate(listener, session, served.apis(), served.rules());
    if (listener.usesTls()) {
      SslHandler handler = tls.orElseThrow().newHandler(listener, channel.alloc());
      channel.pipeline().addLast(handler, new TlsHandshake(handler, tls.orElseThrow(), gate));
    }
    channel
        .pipeline()
        .addLast(new Connection(channel, config, gate, memory, metrics, served.faults()));
    connections.add(channel);
    if (draining) {
      channel.pipeline().fireUserEventTriggered(Connection.DRAIN);
    }
  }

  private void registerGauges() {
    metrics.gauge("connections", "Open Kafka connections", connections::size);
    metrics.gauge(
        "connections.paused", "Connections waiting for request memory", memory::pausedConnections);
    metrics.gauge("queued.bytes", "Bytes of requests not yet answered", memory::usedBytes);
    metrics.gauge(
        "buffer.bytes",
        "Bytes of network buffers in use",
        () -> buffers.pinnedHeapMemory() + buffers.pinnedDirectMemory());
  }

  private void stopEventLoops() {
    eventLoops.shutdownGracefully(0, 1, TimeUnit.SECONDS).awaitUninterruptibly();
  }
}
