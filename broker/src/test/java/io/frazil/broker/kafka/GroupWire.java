package io.frazil.broker.kafka;

import io.frazil.testkit.KafkaSocket;
import io.frazil.wal.topic.Topic;
import java.util.List;
import java.util.stream.Stream;
import org.apache.kafka.common.message.ConsumerGroupHeartbeatRequestData;
import org.apache.kafka.common.message.JoinGroupRequestData;
import org.apache.kafka.common.message.JoinGroupRequestData.JoinGroupRequestProtocol;
import org.apache.kafka.common.message.OffsetCommitRequestData;
import org.apache.kafka.common.message.OffsetCommitRequestData.OffsetCommitRequestPartition;
import org.apache.kafka.common.message.OffsetCommitRequestData.OffsetCommitRequestTopic;
import org.apache.kafka.common.message.OffsetCommitResponseData;
import org.apache.kafka.common.message.OffsetDeleteRequestData;
import org.apache.kafka.common.message.OffsetDeleteRequestData.OffsetDeleteRequestPartition;
import org.apache.kafka.common.message.OffsetDeleteRequestData.OffsetDeleteRequestTopic;
import org.apache.kafka.common.message.OffsetFetchRequestData;
import org.apache.kafka.common.message.OffsetFetchRequestData.OffsetFetchRequestGroup;
import org.apache.kafka.common.message.OffsetFetchRequestData.OffsetFetchRequestTopics;
import org.apache.kafka.common.message.OffsetFetchResponseData;
import org.apache.kafka.common.message.OffsetFetchResponseData.OffsetFetchResponseGroup;
import org.apache.kafka.common.message.StreamsGroupHeartbeatRequestData;
import org.apache.kafka.common.message.StreamsGroupHeartbeatRequestData.Subtopology;
import org.apache.kafka.common.message.StreamsGroupHeartbeatRequestData.TopicInfo;
import org.apache.kafka.common.message.StreamsGroupHeartbeatRequestData.Topology;
import org.apache.kafka.common.message.TxnOffsetCommitRequestData;
import org.apache.kafka.common.message.TxnOffsetCommitRequestData.TxnOffsetCommitRequestPartition;
import org.apache.kafka.common.message.TxnOffsetCommitRequestData.TxnOffsetCommitRequestTopic;
import org.apache.kafka.common.protocol.Errors;
import org.apache.kafka.common.requests.OffsetFetchRequest;
import org.apache.kafka.common.requests.OffsetFetchResponse;

/** Requests about groups as tests send them. Offsets are those of partition 0. */
public final class GroupWire {
  static final int COMMIT = 9;
  static final int FETCH = 9;

  private GroupWire() {}

  public static JoinGroupRequestData joinRequest(String group) {
    var request =
        new JoinGroupRequestData()
            .setGroupId(group)
            .setProtocolType("test")
            .setSessionTimeoutMs(60_000)
            .setRebalanceTimeoutMs(60_000);
    request.protocols().add(new JoinGroupRequestProtocol().setName("only"));
    return request;
  }

  public static ConsumerGroupHeartbeatRequestData consumerJoinRequest(String group, String topic) {
    return new ConsumerGroupHeartbeatRequestData()
        .setGroupId(group)
        .setMemberId("member")
        .setRebalanceTimeoutMs(60_000)
        .setSubscribedTopicNames(List.of(topic))
        .setTopicPartitions(List.of());
  }

  /** For a topology that reads the topic and keeps a store with each of the changelogs. */
  public static StreamsGroupHeartbeatRequestData streamsJoinRequest(
      String group, String topic, String... changelogs) {
    var part =
        new Subtopology()
            .setSubtopologyId("0")
            .setSourceTopics(List.of(topic))
            .setStateChangelogTopics(
                Stream.of(changelogs).map(name -> new TopicInfo().setName(name)).toList());
    return new StreamsGroupHeartbeatRequestData()
        .setGroupId(group)
        .setMemberId("member")
        .setProcessId("process")
        .setRebalanceTimeoutMs(60_000)
        .setTopology(new Topology().setSubtopologies(List.of(part)))
        .setActiveTasks(List.of())
        .setStandbyTasks(List.of())
        .setWarmupTasks(List.of());
  }

  public static OffsetCommitRequestData commitRequest(String group, Topic topic, long offset) {
    var partition =
        new OffsetCommitRequestPartition()
            .setCommittedOffset(offset)
            .setCommittedMetadata("at " + offset);
    return new OffsetCommitRequestData()
        .setGroupId(group)
        .setTopics(
            List.of(
                new OffsetCommitRequestTopic()
                    .setName(topic.name())
                    .setTopicId(topic.id())
                    .setPartitions(List.of(partition))));
  }

  public static TxnOffsetCommitRequestData transactionalCommitRequest(
      String group, Topic topic, long offset) {
    var partition = new TxnOffsetCommitRequestPartition().setCommittedOffset(offset);
    return new TxnOffsetCommitRequestData()
        .setGroupId(group)
        .setTopics(
            List.of(
                new TxnOffsetCommitRequestTopic()
                    .setName(topic.name())
                    .setTopicId(topic.id())
                    .setPartitions(List.of(partition))));
  }

  static Errors commit(KafkaSocket socket, OffsetCommitRequestData request, int version) {
    var reply = socket.call(request, version, OffsetCommitResponseData.class);
    return Errors.forCode(reply.topics().get(0).partitions().get(0).errorCode());
  }

  static Errors commit(KafkaSocket socket, String group, Topic topic, long offset) {
    return commit(socket, commitRequest(group, topic, offset), COMMIT);
  }

  public static OffsetFetchRequestData fetchRequest(String group, Topic topic, int version) {
    var wanted =
        new OffsetFetchRequestTopics()
            .setName(topic.name())
            .setTopicId(topic.id())
            .setPartitionIndexes(List.of(0));
    var batched =
        new OffsetFetchRequestData()
            .setRequireStable(version >= OffsetFetchRequest.REQUIRE_STABLE_OFFSET_MIN_VERSION)
            .setGroups(
                List.of(
                    new OffsetFetchRequestGroup().setGroupId(group).setTopics(List.of(wanted))));
    return OffsetFetchRequest.Builder.forTopicIdsOrNames(batched, false)
        .build((short) version)
        .data();
  }

  static OffsetFetchResponseGroup fetch(
      KafkaSocket socket, String group, Topic topic, int version) {
    var reply =
        socket.call(fetchRequest(group, topic, version), version, OffsetFetchResponseData.class);
    return new OffsetFetchResponse(reply, (short) version).group(group);
  }

  /** The offset, or the name of the error. */
  static String committed(KafkaSocket socket, String group, Topic topic) {
    OffsetFetchResponseGroup reply = fetch(socket, group, topic, FETCH);
    if (reply.errorCode() != 0) {
      return Errors.forCode(reply.errorCode()).name();
    }
    var partition = reply.topics().get(0).partitions().get(0);
    return partition.errorCode() != 0
        ? Errors.forCode(partition.errorCode()).name()
        : String.valueOf(partition.committedOffset());
  }

  public static OffsetDeleteRequestData deleteOffsetRequest(String group, Topic topic) {
    var request = new OffsetDeleteRequestData().setGroupId(group);
    request
        .topics()
        .add(
            new OffsetDeleteRequestTopic()
                .setName(topic.name())
                .setPartitions(List.of(new OffsetDeleteRequestPartition())));
    return request;
  }
}
