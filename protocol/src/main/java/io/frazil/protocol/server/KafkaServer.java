package io.frazil.protocol.server;

import io.frazil.protocol.Listener;
import io.frazil.protocol.ProtocolConfig;
import io.frazil.protocol.api.Apis;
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
import io.netty.util.concurrent.DefaultThreadFactory;
import io.netty.util.concurrent.ImmediateEventExecutor;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The Kafka listener. {@link #bind} takes the port, so that the advertised address is known before
 * the rest of the broker starts; clients that connect wait in the backlog until {@link #serve}.
 */
public final class KafkaServer implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(KafkaServer.class);
  private static final Duration DRAIN_TIMEOUT = Duration.ofSeconds(15);
  private static final int PAGE_BYTES = 8192;
  private static final int CHUNK_ORDER = 9;

  private final ProtocolConfig config;
  private final RequestMemory memory;
  private final ServerMetrics metrics;
  private final EventLoopGroup eventLoops;
  private final Channel acceptor;
  private final ChannelGroup connections = new DefaultChannelGroup(ImmediateEventExecutor.INSTANCE);
  private final CompletableFuture<Apis> apis = new CompletableFuture<>();
  private final Listener advertised;

  /**
   * One arena of 4 MiB chunks and no thread caches: buffers are few and large, so it stays small.
   */
  private final PooledByteBufAllocator buffers =
      new PooledByteBufAllocator(true, 1, 1, PAGE_BYTES, CHUNK_ORDER, 0, 0, false);

  private volatile boolean draining;

  private KafkaServer(ProtocolConfig config, MeterRegistry registry) {
    this.config = config;
    memory = new RequestMemory(config.maxQueuedBytes(), config.maxRequestBytes());
    metrics = new ServerMetrics(registry);
    eventLoops =
        new MultiThreadIoEventLoopGroup(
            config.networkThreads(),
            new DefaultThreadFactory("kafka-network"),
            Epoll.isAvailable() ? EpollIoHandler.newFactory() : NioIoHandler.newFactory());
    ChannelFuture bound =
        bootstrap().bind(config.listener().socketAddress()).awaitUninterruptibly();
    if (!bound.isSuccess()) {
      stopEventLoops();
      throw new UncheckedIOException(
          "Cannot listen on %s: %s. Free that address, or set %s to another."
              .formatted(
                  config.listener(),
                  Objects.requireNonNullElse(bound.cause().getMessage(), "the host is unknown"),
                  ProtocolConfig.LISTENERS),
          new IOException(bound.cause()));
    }
    acceptor = bound.channel();
    int boundPort = ((InetSocketAddress) acceptor.localAddress()).getPort();
    Listener configured = config.advertised();
    advertised = configured.port() == 0 ? new Listener(configured.host(), boundPort) : configured;
    registerGauges();
  }

  /**
   * Binds the port.
   *
   * @throws UncheckedIOException if it is taken or the host is not this machine's
   */
  public static KafkaServer bind(ProtocolConfig config, MeterRegistry registry) {
    return new KafkaServer(config, registry);
  }

  /** The address that clients are told, with the real port in place of 0. */
  public Listener advertised() {
    return advertised;
  }

  /** Begins to accept connections. */
  public void serve(Apis handlers) {
    apis.complete(handlers);
    acceptor.config().setAutoRead(true);
  }

  /** Stops accepting, answers the requests that have arrived, and closes every connection. */
  @Override
  public void close() {
    if (draining) {
      return;
    }
    draining = true;
    acceptor.close().awaitUninterruptibly();
    connections.forEach(channel -> channel.pipeline().fireUserEventTriggered(Connection.DRAIN));
    if (!connections.newCloseFuture().awaitUninterruptibly(DRAIN_TIMEOUT.toMillis())) {
      LOG.warn(
          "Closing {} Kafka connections that did not finish within {} s",
          connections.size(),
          DRAIN_TIMEOUT.toSeconds());
    }
    stopEventLoops();
  }

  private ServerBootstrap bootstrap() {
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
                open(channel);
              }
            });
  }

  private void open(Channel channel) {
    channel.pipeline().addLast(new Connection(channel, config, apis.join(), memory, metrics));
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
