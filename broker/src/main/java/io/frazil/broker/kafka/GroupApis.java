package io.frazil.broker.kafka;

import static io.frazil.broker.security.Guard.PER_RESOURCE;
import static java.util.concurrent.CompletableFuture.supplyAsync;
import static org.apache.kafka.common.acl.AclOperation.DELETE;
import static org.apache.kafka.common.acl.AclOperation.READ;

import io.frazil.broker.admin.CreateTopicsHandler;
import io.frazil.broker.cluster.TopicFinder;
import io.frazil.broker.group.Groups;
import io.frazil.broker.group.api.DescribeHandlers;
import io.frazil.broker.group.api.GroupAdminHandlers;
import io.frazil.broker.group.api.MemberHandlers;
import io.frazil.broker.group.api.OffsetChangeHandlers;
import io.frazil.broker.group.api.OffsetFetchHandler;
import io.frazil.broker.group.api.StreamsHeartbeatHandler;
import io.frazil.broker.group.api.TransactionalOffsetHandlers;
import io.frazil.broker.security.Guard;
import io.frazil.broker.security.Right;
import io.frazil.wal.transaction.Transactions;
import java.util.concurrent.Executor;
import java.util.function.Function;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.protocol.ApiKeys;
import org.apache.kafka.common.requests.AddOffsetsToTxnRequest;
import org.apache.kafka.common.requests.ConsumerGroupDescribeRequest;
import org.apache.kafka.common.requests.ConsumerGroupHeartbeatRequest;
import org.apache.kafka.common.requests.DeleteGroupsRequest;
import org.apache.kafka.common.requests.DescribeGroupsRequest;
import org.apache.kafka.common.requests.HeartbeatRequest;
import org.apache.kafka.common.requests.JoinGroupRequest;
import org.apache.kafka.common.requests.LeaveGroupRequest;
import org.apache.kafka.common.requests.ListGroupsRequest;
import org.apache.kafka.common.requests.OffsetCommitRequest;
import org.apache.kafka.common.requests.OffsetDeleteRequest;
import org.apache.kafka.common.requests.OffsetFetchRequest;
import org.apache.kafka.common.requests.StreamsGroupDescribeRequest;
import org.apache.kafka.common.requests.StreamsGroupHeartbeatRequest;
import org.apache.kafka.common.requests.SyncGroupRequest;
import org.apache.kafka.common.requests.TxnOffsetCommitRequest;

/** The APIs of consumer groups, each with its guard and its handler. */
record GroupApis(KafkaApis.Registry apis, Groups groups, TopicFinder finder) {
  void addAll(CreateTopicsHandler topics, Transactions transactions, Executor workers) {
    addMemberApis(topics, workers);
    addOffsetApis();
    addTransactionApis(transactions, workers);
    addAdminApis();
  }

  private void addMemberApis(CreateTopicsHandler topics, Executor workers) {
    var members = new MemberHandlers(groups, finder);
    var streams =
        new StreamsHeartbeatHandler(
            groups, finder, (topic, caller) -> topics.create(topic, false, caller), workers);
    apis.add(
        ApiKeys.JOIN_GROUP,
        JoinGroupRequest.class,
        onGroup(READ, request -> request.data().groupId()),
        members::join);
    apis.add(
        ApiKeys.SYNC_GROUP,
        SyncGroupRequest.class,
        onGroup(READ, request -> request.data().groupId()),
        members::sync);
    apis.add(
        ApiKeys.HEARTBEAT,
        HeartbeatRequest.class,
        onGroup(READ, request -> request.data().groupId()),
        members::heartbeat);
    apis.add(
        ApiKeys.LEAVE_GROUP,
        LeaveGroupRequest.class,
        onGroup(READ, request -> request.data().groupId()),
        members::leave);
    apis.add(
        ApiKeys.CONSUMER_GROUP_HEARTBEAT,
        ConsumerGroupHeartbeatRequest.class,
        onGroup(READ, request -> request.data().groupId()),
        members::consumerHeartbeat);
    apis.add(
        ApiKeys.STREAMS_GROUP_HEARTBEAT,
        StreamsGroupHeartbeatRequest.class,
        onGroup(READ, request -> request.data().groupId()),
        streams::handle);
  }

  private void addOffsetApis() {
    var changes = new OffsetChangeHandlers(groups, finder);
    apis.add(
        ApiKeys.OFFSET_COMMIT,
        OffsetCommitRequest.class,
        onGroup(READ, request -> request.data().groupId()),
        changes::commit);
    apis.add(
        ApiKeys.OFFSET_DELETE,
        OffsetDeleteRequest.class,
        onGroup(DELETE, request -> request.data().groupId()),
        changes::delete);
    apis.add(
        ApiKeys.OFFSET_FETCH,
        OffsetFetchRequest.class,
        PER_RESOURCE,
        new OffsetFetchHandler(groups, finder)::handle);
  }

  private void addTransactionApis(Transactions transactions, Executor workers) {
    var offsets = new TransactionalOffsetHandlers(groups, transactions, finder);
    apis.add(
        ApiKeys.ADD_OFFSETS_TO_TXN,
        AddOffsetsToTxnRequest.class,
        (request, caller) ->
            TransactionalOffsetHandlers.guard(
                request.data().transactionalId(), request.data().groupId(), caller),
        (request, caller) -> supplyAsync(() -> offsets.addOffsets(request.body()), workers));
    apis.add(
        ApiKeys.TXN_OFFSET_COMMIT,
        TxnOffsetCommitRequest.class,
        (request, caller) ->
            TransactionalOffsetHandlers.guard(
                request.data().transactionalId(), request.data().groupId(), caller),
        offsets::commit);
  }

  private void addAdminApis() {
    var admin = new GroupAdminHandlers(groups);
    var describe = new DescribeHandlers(groups);
    apis.add(ApiKeys.LIST_GROUPS, ListGroupsRequest.class, PER_RESOURCE, admin::list);
    apis.add(ApiKeys.DELETE_GROUPS, DeleteGroupsRequest.class, PER_RESOURCE, admin::delete);
    apis.add(ApiKeys.DESCRIBE_GROUPS, DescribeGroupsRequest.class, PER_RESOURCE, describe::classic);
    apis.add(
        ApiKeys.CONSUMER_GROUP_DESCRIBE,
        ConsumerGroupDescribeRequest.class,
        PER_RESOURCE,
        describe::consumer);
    apis.add(
        ApiKeys.STREAMS_GROUP_DESCRIBE,
        StreamsGroupDescribeRequest.class,
        PER_RESOURCE,
        describe::streams);
  }

  private static <T> Guard<T> onGroup(AclOperation operation, Function<T, String> groupId) {
    return (request, caller) -> caller.require(Right.onGroup(operation, groupId.apply(request)));
  }
}
