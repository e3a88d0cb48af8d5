package io.frazil.broker.group.api;

import static org.apache.kafka.common.acl.AclOperation.DESCRIBE;

import io.frazil.broker.cluster.GroupPlacement;
import io.frazil.broker.cluster.TopicFinder;
import io.frazil.broker.cluster.TopicRef;
import io.frazil.broker.group.CallContext;
import io.frazil.broker.group.Groups;
import io.frazil.broker.security.Caller;
import io.frazil.broker.security.Right;
import io.frazil.protocol.api.Request;
import io.frazil.wal.topic.PartitionId;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.apache.kafka.common.message.OffsetFetchRequestData.OffsetFetchRequestGroup;
import org.apache.kafka.common.message.OffsetFetchRequestData.OffsetFetchRequestTopics;
import org.apache.kafka.common.message.OffsetFetchResponseData;
import org.apache.kafka.common.message.OffsetFetchResponseData.OffsetFetchResponseGroup;
import org.apache.kafka.common.message.OffsetFetchResponseData.OffsetFetchResponsePartitions;
import org.apache.kafka.common.message.OffsetFetchResponseData.OffsetFetchResponseTopics;
import org.apache.kafka.common.protocol.Errors;
import org.apache.kafka.common.requests.OffsetFetchRequest;
import org.apache.kafka.common.requests.OffsetFetchResponse;
import org.apache.kafka.coordinator.group.GroupCoordinator;

/**
 * OffsetFetch. A broker that may have been replaced gives an error, never an old offset. A group or
 * partition that a request repeats is answered once, or a small request could ask for a huge reply.
 */
public final class OffsetFetchHandler {
  private final Groups groups;
  private final TopicFinder finder;

  public OffsetFetchHandler(Groups groups, TopicFinder finder) {
    this.groups = groups;
    this.finder = finder;
  }

  public CompletableFuture<OffsetFetchResponseData> handle(
      Request<OffsetFetchRequest> request, Caller caller) {
    // A topic that was made anew must not be given its predecessor's offsets.
    return finder
        .refreshed()
        .thenCompose(fresh -> fetchAll(request.body(), new CallContext(request, caller)))
        .thenApply(
            answers ->
                new OffsetFetchResponse.Builder(answers).build(request.body().version()).data());
  }

  private CompletableFuture<List<OffsetFetchResponseGroup>> fetchAll(
      OffsetFetchRequest request, CallContext context) {
    Map<Integer, CompletableFuture<GroupCoordinator>> shards = new HashMap<>();
    Set<String> seen = new HashSet<>();
    return EachGroup.all(
        request.groups().stream()
            .filter(group -> seen.add(group.groupId()))
            .map(
                group ->
                    EachGroup.answer(
                        context.caller(),
                        Right.onGroup(DESCRIBE, group.groupId()),
                        () ->
                            shards
                                .computeIfAbsent(
                                    GroupPlacement.shardOf(group.groupId()), groups::current)
                                .thenCompose(
                                    coordinator -> fetch(coordinator, group, request, context)),
                        error -> OffsetFetchResponse.groupError(group, error, request.version()))));
  }

  private CompletableFuture<OffsetFetchResponseGroup> fetch(
      GroupCoordinator coordinator,
      OffsetFetchRequestGroup group,
      OffsetFetchRequest request,
      CallContext context) {
    if (OffsetFetchRequest.requestAllOffsets(group)) {
      return coordinator
          .fetchOffsets(context, group, request.requireStable())
          .thenApply(answer -> answer.setTopics(visible(answer.topics(), context.caller())));
    }
    boolean byId = OffsetFetchRequest.useTopicIds(request.version());
    OffsetFetchRequestGroup allowed = group.duplicate().setTopics(new ArrayList<>());
    List<OffsetFetchResponseTopics> refused = new ArrayList<>();
    Set<PartitionId> seen = new HashSet<>();
    for (OffsetFetchRequestTopics wanted : group.topics()) {
      var topic =
          OffsetTopic.find(
              finder,
              OffsetTopic.ref(byId, wanted.topicId(), wanted.name()),
              context.caller(),
              DESCRIBE);
      if (topic.error() == Errors.NONE) {
        List<Integer> indexes =
            wanted.partitionIndexes().stream()
                .filter(index -> seen.add(new PartitionId(topic.id(), index)))
                .toList();
        allowed
            .topics()
            .add(
                new OffsetFetchRequestTopics()
                    .setTopicId(topic.id())
                    .setName(topic.name())
                    .setPartitionIndexes(indexes));
      } else {
        // As in Kafka, an unknown name has no offsets, which is not an error.
        refused.add(
            noOffsets(
                wanted,
                topic.error() == Errors.UNKNOWN_TOPIC_OR_PARTITION ? Errors.NONE : topic.error()));
      }
    }
    return coordinator
        .fetchOffsets(context, allowed, request.requireStable())
        .thenApply(
            answer ->
                answer.errorCode() != Errors.NONE.code()
                    ? answer
                    : answer.setTopics(
                        Stream.concat(answer.topics().stream(), refused.stream()).toList()));
  }

  private List<OffsetFetchResponseTopics> visible(
      List<OffsetFetchResponseTopics> topics, Caller caller) {
    return topics.stream()
        .filter(offsets -> caller.may(Right.onTopic(DESCRIBE, offsets.name())))
        .flatMap(
            offsets ->
                finder
                    .find(new TopicRef.Name(offsets.name()))
                    .map(topic -> offsets.setTopicId(topic.id()))
                    .stream())
        .toList();
  }

  private static OffsetFetchResponseTopics noOffsets(
      OffsetFetchRequestTopics wanted, Errors error) {
    return new OffsetFetchResponseTopics()
        .setTopicId(wanted.topicId())
        .setName(wanted.name())
        .setPartitions(
            wanted.partitionIndexes().stream()
                .map(
                    index ->
                        new OffsetFetchResponsePartitions()
                            .setPartitionIndex(index)
                            .setCommittedOffset(OffsetFetchResponse.INVALID_OFFSET)
                            .setErrorCode(error.code()))
                .toList());
  }
}
