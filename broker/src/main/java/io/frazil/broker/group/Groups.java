package io.frazil.broker.group;

import static java.util.concurrent.CompletableFuture.failedFuture;
import static java.util.concurrent.CompletableFuture.supplyAsync;

import io.frazil.broker.cluster.GroupPlacement;
import io.frazil.broker.group.store.GroupLog;
import io.frazil.wal.Wal;
import io.frazil.wal.thread.BackgroundThreads;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.function.Supplier;
import org.apache.kafka.common.errors.CoordinatorNotAvailableException;
import org.apache.kafka.common.errors.NotCoordinatorException;
import org.apache.kafka.common.protocol.Errors;
import org.apache.kafka.common.utils.Time;
import org.apache.kafka.coordinator.group.GroupCoordinator;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * This broker's share of the consumer groups. Its futures fail with the errors that make a client
 * look for the coordinator again. Thread-safe.
 */
public final class Groups implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Groups.class);
  private static final Duration INTERVAL = Duration.ofMillis(500);
  private static final int READERS = 4;

  private final BackgroundThreads threads = new BackgroundThreads("group");
  private final Executor loader = threads.pool("load", 1);
  private final Executor readers = threads.pool("read", READERS);
  private final Wal wal;
  private final GroupSettings settings;
  private final Shards shards;

  /** Requests share a load, so that they do not pile up behind a database that is down. */
  private final Map<Integer, CompletableFuture<Shards.Served>> loads = new ConcurrentHashMap<>();

  public Groups(Wal wal, GroupsConfig config, Time time) {
    this.wal = wal;
    settings = new GroupSettings(wal.database(), config);
    Executor writer = threads.pool("write", 1);
    shards = new Shards(wal, time, () -> new EmbeddedCoordinator(wal, config, time, writer));
  }

  /** Begins to call {@link #runOnce}. Requests are served without it. */
  public void start() {
    threads.every(INTERVAL, "shards", this::runOnce);
  }

  /**
   * Hands over and takes over shards, whose members and offsets expire only while one is loaded.
   */
  public void runOnce() {
    shards.review();
    for (int shard : ourShardsInUse()) {
      try {
        shards.prepare(shard);
      } catch (CoordinatorNotAvailableException | NotCoordinatorException e) {
        LOG.debug("Group shard {} is changing hands", shard, e);
      }
    }
  }

  private List<Integer> ourShardsInUse() {
    return wal.database().read(GroupLog::shardsInUse).stream().filter(shards::isOurs).toList();
  }

  public GroupSettings settings() {
    return settings;
  }

  /** The coordinator, once it has loaded the group and knows the topics that this broker knows. */
  public CompletableFuture<GroupCoordinator> serving(String groupId) {
    return served(GroupPlacement.shardOf(groupId)).thenApply(Shards.Served::coordinator);
  }

  /** The coordinator, once it has loaded all of this broker's groups. Empty if there are none. */
  public CompletableFuture<Optional<GroupCoordinator>> servingAll() {
    return onThread(
        loader,
        () ->
            ourShardsInUse().stream().map(shards::prepare).toList().stream()
                .findAny()
                .map(Shards.Served::coordinator));
  }

  /**
   * As {@link #serving}, once the database has vouched that the coordinator knows every offset that
   * was committed before this call.
   */
  public CompletableFuture<GroupCoordinator> current(int shard) {
    return served(shard).thenCompose(served -> onThread(readers, () -> confirm(served)));
  }

  private GroupCoordinator confirm(Shards.Served served) {
    if (served.tenure().hasEnded() || !shards.isLive(served.lease().holder())) {
      served.tenure().end();
      throw Errors.NOT_COORDINATOR.exception();
    }
    return served.coordinator();
  }

  private CompletableFuture<Shards.Served> served(int shard) {
    if (!shards.isOurs(shard)) {
      return failedFuture(Errors.NOT_COORDINATOR.exception());
    }
    return shards
        .ifReady(shard)
        .map(CompletableFuture::completedFuture)
        .orElseGet(
            () ->
                loads.compute(
                    shard,
                    (key, load) ->
                        load != null && !load.isDone()
                            ? load
                            : onThread(loader, () -> shards.prepare(shard))));
  }

  private static <T> CompletableFuture<T> onThread(Executor thread, Supplier<T> work) {
    return supplyAsync(
        () -> {
          try {
            return work.get();
          } catch (NotCoordinatorException e) {
            throw e;
          } catch (RuntimeException e) {
            // The background job meets the same trouble, and logs it once.
            LOG.debug("Cannot serve a group", e);
            throw Errors.COORDINATOR_NOT_AVAILABLE.exception();
          }
        },
        thread);
  }

  /** Close after the Kafka server, and before the log. */
  @Override
  public void close() {
    try (threads) {
      shards.close();
    }
  }
}
