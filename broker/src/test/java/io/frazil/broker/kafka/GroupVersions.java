package io.frazil.broker.kafka;

import static org.assertj.core.api.Assertions.assertThat;

import io.frazil.testkit.KafkaSocket;
import io.frazil.wal.topic.Topic;
import java.util.List;
import java.util.Map;
import org.apache.kafka.common.message.ConsumerGroupDescribeRequestData;
import org.apache.kafka.common.message.ConsumerGroupDescribeResponseData;
import org.apache.kafka.common.message.ConsumerGroupHeartbeatResponseData;
import org.apache.kafka.common.message.DeleteGroupsRequestData;
import org.apache.kafka.common.message.DeleteGroupsResponseData;
import org.apache.kafka.common.message.DescribeGroupsRequestData;
import org.apache.kafka.common.message.DescribeGroupsResponseData;
import org.apache.kafka.common.message.HeartbeatRequestData;
import org.apache.kafka.common.message.HeartbeatResponseData;
import org.apache.kafka.common.message.JoinGroupResponseData;
import org.apache.kafka.common.message.LeaveGroupRequestData.MemberIdentity;
import org.apache.kafka.common.message.LeaveGroupResponseData;
import org.apache.kafka.common.message.ListConfigResourcesRequestData;
import org.apache.kafka.common.message.ListConfigResourcesResponseData;
import org.apache.kafka.common.message.ListGroupsRequestData;
import org.apache.kafka.common.message.ListGroupsResponseData;
import org.apache.kafka.common.message.ListGroupsResponseData.ListedGroup;
import org.apache.kafka.common.message.OffsetDeleteResponseData;
import org.apache.kafka.common.message.StreamsGroupDescribeRequestData;
import org.apache.kafka.common.message.StreamsGroupDescribeResponseData;
import org.apache.kafka.common.message.StreamsGroupHeartbeatResponseData;
import org.apache.kafka.common.message.SyncGroupRequestData;
import org.apache.kafka.common.message.SyncGroupRequestData.SyncGroupRequestAssignment;
import org.apache.kafka.common.message.SyncGroupResponseData;
import org.apache.kafka.common.protocol.ApiKeys;
import org.apache.kafka.common.protocol.ApiMessage;
import org.apache.kafka.common.protocol.Errors;
import org.apache.kafka.common.requests.LeaveGroupRequest;

/** For {@link EveryVersionTest}: the life of a group, with one API at the version under test. */
record GroupVersions(
    WireBroker broker, KafkaSocket client, Topic topic, ApiKeys tested, int version) {
  private String group() {
    return topic.name();
  }

  private int versionOf(ApiKeys api) {
    return api == tested ? version : api.latestVersion(false);
  }

  private <T extends ApiMessage> T call(ApiMessage request, Class<T> replyType) {
    return client.call(request, versionOf(ApiKeys.forId(request.apiKey())), replyType);
  }

  void classic() {
    var joined = call(GroupWire.joinRequest(group()), JoinGroupResponseData.class);
    if (joined.errorCode() == Errors.MEMBER_ID_REQUIRED.code()) {
      joined =
          call(
              GroupWire.joinRequest(group()).setMemberId(joined.memberId()),
              JoinGroupResponseData.class);
    }
    String member = joined.memberId();
    assertThat(joined.leader()).isNotEmpty().isEqualTo(member);

    var share = new SyncGroupRequestAssignment().setMemberId(member).setAssignment(new byte[] {7});
    var sync =
        new SyncGroupRequestData()
            .setGroupId(group())
            .setMemberId(member)
            .setGenerationId(1)
            .setProtocolType("test")
            .setProtocolName("only")
            .setAssignments(List.of(share));
    assertThat(call(sync, SyncGroupResponseData.class).assignment()).containsExactly(7);

    var heartbeat =
        new HeartbeatRequestData().setGroupId(group()).setMemberId(member).setGenerationId(1);
    assertThat(call(heartbeat, HeartbeatResponseData.class).errorCode()).isZero();

    var described =
        call(
                new DescribeGroupsRequestData().setGroups(List.of(group())),
                DescribeGroupsResponseData.class)
            .groups()
            .get(0);
    assertThat(described.groupState()).isEqualTo("Stable");
    assertThat(described.members().get(0).clientHost()).isEqualTo("/127.0.0.1");

    var leave =
        new LeaveGroupRequest.Builder(group(), List.of(new MemberIdentity().setMemberId(member)))
            .build((short) versionOf(ApiKeys.LEAVE_GROUP));
    assertThat(call(leave.data(), LeaveGroupResponseData.class).errorCode()).isZero();
    assertThat(call(heartbeat, HeartbeatResponseData.class).errorCode())
        .isEqualTo(Errors.UNKNOWN_MEMBER_ID.code());
  }

  void offsets() {
    assertThat(
            GroupWire.commit(
                client,
                GroupWire.commitRequest(group(), topic, 5),
                versionOf(ApiKeys.OFFSET_COMMIT)))
        .isEqualTo(Errors.NONE);
    var fetched =
        GroupWire.fetch(client, group(), topic, versionOf(ApiKeys.OFFSET_FETCH))
            .topics()
            .get(0)
            .partitions()
            .get(0);
    assertThat(fetched.committedOffset()).isEqualTo(5);
    assertThat(fetched.metadata()).isEqualTo("at 5");
    assertThat(listed()).contains(group());

    call(GroupWire.deleteOffsetRequest(group(), topic), OffsetDeleteResponseData.class);
    assertThat(GroupWire.committed(client, group(), topic)).isEqualTo("-1");

    call(
        new DeleteGroupsRequestData().setGroupsNames(List.of(group())),
        DeleteGroupsResponseData.class);
    assertThat(listed()).doesNotContain(group());
  }

  void transactionalOffsets() {
    var transaction = new WireTransaction(client, topic);
    assertThat(transaction.addOffsets(group(), versionOf(ApiKeys.ADD_OFFSETS_TO_TXN)))
        .isEqualTo(Errors.NONE);
    assertThat(transaction.commitOffset(client, group(), 5, versionOf(ApiKeys.TXN_OFFSET_COMMIT)))
        .isEqualTo(Errors.NONE);
    transaction.end(true, 4);
    assertThat(GroupWire.committed(client, group(), topic)).isEqualTo("5");
  }

  /** Version 0 lists only subscriptions to client metrics, of which there are none. */
  void settings() {
    broker
        .groups
        .settings()
        .update(group(), none -> Map.of("consumer.session.timeout.ms", "50000"));
    var reply = call(new ListConfigResourcesRequestData(), ListConfigResourcesResponseData.class);
    assertThat(reply.errorCode()).isZero();
    assertThat(
            reply.configResources().stream()
                .filter(resource -> resource.resourceName().equals(group())))
        .as("the topic and the group")
        .hasSize(version == 0 ? 0 : 2);
  }

  private List<String> listed() {
    return call(new ListGroupsRequestData(), ListGroupsResponseData.class).groups().stream()
        .map(ListedGroup::groupId)
        .toList();
  }

  void consumer() {
    var join = GroupWire.consumerJoinRequest(group(), topic.name());
    assertThat(call(join, ConsumerGroupHeartbeatResponseData.class).errorCode()).isZero();

    var describe = new ConsumerGroupDescribeRequestData().setGroupIds(List.of(group()));
    WireBroker.eventually(
        () ->
            !call(describe, ConsumerGroupDescribeResponseData.class)
                .groups()
                .get(0)
                .members()
                .get(0)
                .targetAssignment()
                .topicPartitions()
                .isEmpty());
  }

  void streams() {
    String changelog = topic.name() + "-changelog";
    var join = GroupWire.streamsJoinRequest(group(), topic.name(), changelog);
    assertThat(call(join, StreamsGroupHeartbeatResponseData.class).errorCode()).isZero();
    assertThat(broker.wal.topics().byName(changelog)).isPresent();
    WireBroker.eventually(
        () -> {
          var tasks = call(join, StreamsGroupHeartbeatResponseData.class).activeTasks();
          return tasks != null && !tasks.isEmpty();
        });

    var describe = new StreamsGroupDescribeRequestData().setGroupIds(List.of(group()));
    assertThat(call(describe, StreamsGroupDescribeResponseData.class).groups().get(0).members())
        .hasSize(1);
  }
}
