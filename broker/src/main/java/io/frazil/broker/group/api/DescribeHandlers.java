package io.frazil.broker.group.api;

import static org.apache.kafka.common.acl.AclOperation.DESCRIBE;

import io.frazil.broker.group.CallContext;
import io.frazil.broker.group.Groups;
import io.frazil.broker.security.Caller;
import io.frazil.broker.security.Right;
import io.frazil.protocol.api.Request;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.apache.kafka.common.message.ConsumerGroupDescribeRequestData;
import org.apache.kafka.common.message.ConsumerGroupDescribeResponseData;
import org.apache.kafka.common.message.ConsumerGroupDescribeResponseData.TopicPartitions;
import org.apache.kafka.common.message.DescribeGroupsRequestData;
import org.apache.kafka.common.message.DescribeGroupsResponseData;
import org.apache.kafka.common.message.StreamsGroupDescribeRequestData;
import org.apache.kafka.common.message.StreamsGroupDescribeResponseData;
import org.apache.kafka.common.message.StreamsGroupDescribeResponseData.TopicInfo;
import org.apache.kafka.common.protocol.Errors;
import org.apache.kafka.common.requests.ConsumerGroupDescribeRequest;
import org.apache.kafka.common.requests.DescribeGroupsRequest;
import org.apache.kafka.common.requests.DescribeGroupsResponse;
import org.apache.kafka.common.requests.StreamsGroupDescribeRequest;
import org.apache.kafka.coordinator.group.GroupCoordinator;

/**
 * Describes groups of each kind. As in Kafka, the newer calls hide a group whose topics are hidden.
 */
public final class DescribeHandlers {
  private final Groups groups;

  public DescribeHandlers(Groups groups) {
    this.groups = groups;
  }

  public CompletableFuture<DescribeGroupsResponseData> classic(
      Request<DescribeGroupsRequest> request, Caller caller) {
    DescribeGroupsRequestData data = request.body().data();
    var context = new CallContext(request, caller);
    return each(
            data.groups(),
            caller,
            (coordinator, ids) -> coordinator.describeGroups(context, ids),
            group ->
                data.includeAuthorizedOperations() && group.errorCode() == Errors.NONE.code()
                    ? group.setAuthorizedOperations(caller.operationsOnGroup(group.groupId()))
                    : group,
            DescribeGroupsResponse::groupError)
        .thenApply(new DescribeGroupsResponseData()::setGroups);
  }

  public CompletableFuture<ConsumerGroupDescribeResponseData> consumer(
      Request<ConsumerGroupDescribeRequest> request, Caller caller) {
    ConsumerGroupDescribeRequestData data = request.body().data();
    var context = new CallContext(request, caller);
    return each(
            data.groupIds(),
            caller,
            (coordinator, ids) -> coordinator.consumerGroupDescribe(context, ids),
            group -> {
              requireVisible(topicsOf(group), caller);
              return data.includeAuthorizedOperations() && group.errorCode() == Errors.NONE.code()
                  ? group.setAuthorizedOperations(caller.operationsOnGroup(group.groupId()))
                  : group;
            },
            (id, error) ->
                new ConsumerGroupDescribeResponseData.DescribedGroup()
                    .setGroupId(id)
                    .setErrorCode(error.code()))
        .thenApply(new ConsumerGroupDescribeResponseData()::setGroups);
  }

  public CompletableFuture<StreamsGroupDescribeResponseData> streams(
      Request<StreamsGroupDescribeRequest> request, Caller caller) {
    StreamsGroupDescribeRequestData data = request.body().data();
    var context = new CallContext(request, caller);
    return each(
            data.groupIds(),
            caller,
            (coordinator, ids) ->
                coordinator.streamsGroupDescribe(context, ids, data.includeTopologyDescription()),
            group -> {
              requireVisible(topicsOf(group), caller);
              return data.includeAuthorizedOperations() && group.errorCode() == Errors.NONE.code()
                  ? group.setAuthorizedOperations(caller.operationsOnGroup(group.groupId()))
                  : group;
            },
            (id, error) ->
                new StreamsGroupDescribeResponseData.DescribedGroup()
                    .setGroupId(id)
                    .setErrorCode(error.code()))
        .thenApply(new StreamsGroupDescribeResponseData()::setGroups);
  }

  private <G> CompletableFuture<List<G>> each(
      List<String> ids,
      Caller caller,
      BiFunction<GroupCoordinator, List<String>, CompletableFuture<List<G>>> describe,
      UnaryOperator<G> finish,
      BiFunction<String, Errors, G> failure) {
    return EachGroup.all(
        ids.stream()
            .distinct()
            .map(
                id ->
                    EachGroup.answer(
                        caller,
                        Right.onGroup(DESCRIBE, id),
                        () ->
                            groups
                                .serving(id)
                                .thenCompose(
                                    coordinator -> describe.apply(coordinator, List.of(id)))
                                .thenApply(described -> finish.apply(described.get(0))),
                        error -> failure.apply(id, error))));
  }

  private static void requireVisible(Stream<String> topics, Caller caller) {
    topics.distinct().forEach(topic -> caller.require(Right.onTopic(DESCRIBE, topic)));
  }

  private static Stream<String> topicsOf(ConsumerGroupDescribeResponseData.DescribedGroup group) {
    return group.members().stream()
        .flatMap(member -> Stream.of(member.assignment(), member.targetAssignment()))
        .flatMap(assignment -> assignment.topicPartitions().stream())
        .map(TopicPartitions::topicName);
  }

  private static Stream<String> topicsOf(StreamsGroupDescribeResponseData.DescribedGroup group) {
    return Stream.ofNullable(group.topology())
        .flatMap(topology -> Stream.ofNullable(topology.subtopologies()))
        .flatMap(List::stream)
        .flatMap(
            part ->
                Stream.of(
                    part.sourceTopics().stream(),
                    part.repartitionSinkTopics().stream(),
                    part.repartitionSourceTopics().stream().map(TopicInfo::name),
                    part.stateChangelogTopics().stream().map(TopicInfo::name)))
        .flatMap(Function.identity());
  }
}
