package io.frazil.broker.fetch;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static org.apache.kafka.common.acl.AclOperation.READ;

import io.frazil.broker.cluster.TopicFinder;
import io.frazil.broker.cluster.TopicRef;
import io.frazil.broker.security.Caller;
import io.frazil.protocol.api.Request;
import io.frazil.protocol.frame.Batches;
import io.frazil.wal.read.LogReader;
import io.frazil.wal.read.Offsets;
import io.frazil.wal.topic.PartitionId;
import io.frazil.wal.topic.Topic;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.errors.OffsetOutOfRangeException;
import org.apache.kafka.common.message.FetchRequestData.FetchPartition;
import org.apache.kafka.common.message.FetchRequestData.FetchTopic;
import org.apache.kafka.common.message.FetchResponseData;
import org.apache.kafka.common.message.FetchResponseData.FetchableTopicResponse;
import org.apache.kafka.common.message.FetchResponseData.PartitionData;
import org.apache.kafka.common.protocol.Errors;
import org.apache.kafka.common.requests.FetchMetadata;
import org.apache.kafka.common.requests.FetchRequest;

/** Fetch. It opens no fetch sessions, so every request names all its partitions. */
public final class FetchHandler implements AutoCloseable {
  private static final short FIRST_VERSION_BY_ID = 13;

  /** An early empty reply is harmless, and a waiting fetch holds memory. */
  private static final int MAX_WAIT_MILLIS = 30_000;

  private final LogReader reader;
  private final TopicFinder finder;
  private final Executor workers;
  private final int maxReplyBytes;
  private final ReplyMemory memory;
  private final LongPolls longPolls = new LongPolls();
  private final LogReader.Subscription growth;

  public FetchHandler(
      LogReader reader,
      TopicFinder finder,
      int maxReplyBytes,
      Executor workers,
      MeterRegistry meters) {
    this.reader = reader;
    this.finder = finder;
    this.workers = workers;
    this.maxReplyBytes = maxReplyBytes;
    memory = new ReplyMemory(maxReplyBytes);
    growth = reader.onGrowth(longPolls::wake);
    Gauge.builder("frazil.kafka.fetch.bytes", memory::usedBytes)
        .description("Bytes of records on their way to consumers")
        .register(meters);
    Gauge.builder("frazil.kafka.fetch.waiting", memory::waitingFetches)
        .description("Fetches waiting for memory that other consumers' replies hold")
        .register(meters);
  }

  public CompletableFuture<FetchResponseData> handle(Request<FetchRequest> request, Caller caller) {
    FetchRequest body = request.body();
    if (body.data().sessionEpoch() != FetchMetadata.INITIAL_EPOCH
        && body.data().sessionEpoch() != FetchMetadata.FINAL_EPOCH) {
      return completedFuture(
          new FetchResponseData().setErrorCode(Errors.FETCH_SESSION_ID_NOT_FOUND.code()));
    }
    List<TopicRef> doubtful =
        body.data().topics().stream()
            .filter(topic -> isAheadOfUs(topic, body))
            .map(topic -> ref(topic, body))
            .distinct()
            .toList();
    if (doubtful.isEmpty()) {
      return fetch(request, caller);
    }
    return finder
        .refreshed()
        .thenRunAsync(() -> doubtful.forEach(this::learnOffsets), workers)
        .thenComposeAsync(learned -> fetch(request, caller), request.session().eventLoop())
        .exceptionally(failure -> failAll(body, failure));
  }

  @Override
  public void close() {
    growth.close();
  }

  /** The client may have it from another broker, and "out of range" makes a consumer jump. */
  private boolean isAheadOfUs(FetchTopic wanted, FetchRequest request) {
    TopicRef ref = ref(wanted, request);
    return finder
        .find(ref)
        .map(
            topic ->
                wanted.partitions().stream()
                    .anyMatch(
                        partition ->
                            partition.partition() >= topic.partitions()
                                || partition.fetchOffset()
                                    > reader.offsets(topic.partition(partition.partition())).end()))
        .orElse(true);
  }

  private void learnOffsets(TopicRef ref) {
    finder.find(ref).ifPresent(topic -> reader.currentOffsets(topic.id()));
  }

  private CompletableFuture<FetchResponseData> fetch(Request<FetchRequest> request, Caller caller) {
    FetchRequest body = request.body();
    List<PartitionFetch> partitions = new ArrayList<>();
    List<PartitionData> refused = new ArrayList<>();
    FetchResponseData reply =
        reply(
            body,
            (ref, wanted, data) -> {
              try {
                Topic topic = finder.require(ref, caller, READ);
                partitions.add(
                    new PartitionFetch(
                        reader, locate(topic, wanted), wanted, body.isolationLevel(), data));
              } catch (RuntimeException e) {
                PartitionFetch.setError(data, e);
                refused.add(data);
              }
            });
    var limits =
        new Fetch.Limits(
            body.minBytes(),
            Math.max(0, Math.min(body.maxBytes(), maxReplyBytes)),
            refused.isEmpty() ? Math.min(body.maxWait(), MAX_WAIT_MILLIS) : 0);
    return new Fetch(partitions, limits, memory, longPolls, request.session().eventLoop())
        .run(request.hurried(), request.finished())
        .thenApply(done -> reply);
  }

  private PartitionId locate(Topic topic, FetchPartition wanted) {
    PartitionId id = TopicFinder.partition(topic, wanted.partition());
    Offsets offsets = reader.offsets(id);
    if (wanted.fetchOffset() < offsets.logStart() || wanted.fetchOffset() > offsets.end()) {
      throw new OffsetOutOfRangeException(
          "Offset %d is outside %s.".formatted(wanted.fetchOffset(), offsets));
    }
    return id;
  }

  /** Clients expect a storage error on each partition, not on the request. */
  private static FetchResponseData failAll(FetchRequest request, Throwable why) {
    return reply(request, (ref, wanted, data) -> PartitionFetch.setError(data, why));
  }

  private interface PartitionVisitor {
    void visit(TopicRef topic, FetchPartition wanted, PartitionData reply);
  }

  /** A reply without records, in the order of the request. */
  private static FetchResponseData reply(FetchRequest request, PartitionVisitor visitor) {
    boolean readCommitted = request.isolationLevel() == IsolationLevel.READ_COMMITTED;
    var reply = new FetchResponseData();
    for (FetchTopic topic : request.data().topics()) {
      var topicReply =
          new FetchableTopicResponse().setTopic(topic.topic()).setTopicId(topic.topicId());
      reply.responses().add(topicReply);
      TopicRef ref = ref(topic, request);
      for (FetchPartition wanted : topic.partitions()) {
        // Some clients cannot read null records.
        var data =
            new PartitionData()
                .setPartitionIndex(wanted.partition())
                .setRecords(Batches.NONE)
                .setAbortedTransactions(readCommitted ? List.of() : null);
        topicReply.partitions().add(data);
        visitor.visit(ref, wanted, data);
      }
    }
    return reply;
  }

  private static TopicRef ref(FetchTopic topic, FetchRequest request) {
    return request.version() >= FIRST_VERSION_BY_ID
        ? new TopicRef.Id(topic.topicId())
        : new TopicRef.Name(topic.topic());
  }
}
