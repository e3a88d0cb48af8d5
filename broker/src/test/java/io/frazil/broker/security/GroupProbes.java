package io.frazil.broker.security;

import static io.frazil.broker.security.KafkaProbes.one;
import static org.apache.kafka.common.acl.AclOperation.DELETE;
import static org.apache.kafka.common.acl.AclOperation.DESCRIBE;
import static org.apache.kafka.common.acl.AclOperation.READ;
import static org.apache.kafka.common.acl.AclOperation.WRITE;

import io.frazil.broker.kafka.GroupWire;
import io.frazil.broker.security.KafkaProbes.Probe;
import io.frazil.testkit.KafkaSocket;
import io.frazil.wal.topic.Topic;
import java.util.List;
import org.apache.kafka.common.message.AddOffsetsToTxnRequestData;
import org.apache.kafka.common.message.ConsumerGroupDescribeRequestData;
import org.apache.kafka.common.message.DeleteGroupsRequestData;
import org.apache.kafka.common.message.DescribeGroupsRequestData;
import org.apache.kafka.common.message.HeartbeatRequestData;
import org.apache.kafka.common.message.LeaveGroupRequestData;
import org.apache.kafka.common.message.ListGroupsRequestData;
import org.apache.kafka.common.message.OffsetCommitResponseData;
import org.apache.kafka.common.message.StreamsGroupDescribeRequestData;
import org.apache.kafka.common.message.SyncGroupRequestData;
import org.apache.kafka.common.protocol.ApiKeys;
import org.apache.kafka.common.requests.OffsetFetchRequest;

/** The part of {@link KafkaProbes} that is about groups. */
final class GroupProbes {
  private GroupProbes() {}

  static List<Probe> of(ApiKeys api, Scene scene) {
    String name = scene.name();
    Right read = Right.onGroup(READ, name);
    Right describe = Right.onGroup(DESCRIBE, name);
    Right delete = Right.onGroup(DELETE, name);
    Right transact = Right.onTransactionalId(WRITE, name);
    return switch (api) {
      case JOIN_GROUP -> one(GroupWire.joinRequest(name), read);
      case SYNC_GROUP -> one(new SyncGroupRequestData().setGroupId(name), read);
      case HEARTBEAT -> one(new HeartbeatRequestData().setGroupId(name), read);
      case LEAVE_GROUP -> one(new LeaveGroupRequestData().setGroupId(name), read);
      case CONSUMER_GROUP_HEARTBEAT ->
          one(GroupWire.consumerJoinRequest(name, name), read, scene.onTopic(DESCRIBE));
      case STREAMS_GROUP_HEARTBEAT ->
          one(GroupWire.streamsJoinRequest(name, name), read, scene.onTopic(DESCRIBE));
      case OFFSET_COMMIT ->
          one(GroupWire.commitRequest(name, scene.topic(), 1), read, scene.onTopic(READ));
      case ADD_OFFSETS_TO_TXN ->
          one(
              new AddOffsetsToTxnRequestData().setTransactionalId(name).setGroupId(name),
              transact,
              read);
      case TXN_OFFSET_COMMIT ->
          one(
              GroupWire.transactionalCommitRequest(name, scene.topic(), 1).setTransactionalId(name),
              transact,
              read,
              scene.onTopic(READ));
      case OFFSET_FETCH ->
          List.of(
              new Probe(
                  GroupWire.fetchRequest(name, scene.topic(), 10),
                  OffsetFetchRequest.BATCH_MIN_VERSION,
                  List.of(describe, scene.onTopic(DESCRIBE))));
      case OFFSET_DELETE ->
          one(
              GroupWire.deleteOffsetRequest(name, committedTopic(scene)),
              delete,
              scene.onTopic(READ));
      // It hides groups instead of refusing, which GroupAccessTest shows.
      case LIST_GROUPS -> one(new ListGroupsRequestData());
      case DELETE_GROUPS ->
          one(new DeleteGroupsRequestData().setGroupsNames(List.of(name)), delete);
      case DESCRIBE_GROUPS ->
          one(new DescribeGroupsRequestData().setGroups(List.of(name)), describe);
      case CONSUMER_GROUP_DESCRIBE ->
          one(new ConsumerGroupDescribeRequestData().setGroupIds(List.of(name)), describe);
      case STREAMS_GROUP_DESCRIBE ->
          one(new StreamsGroupDescribeRequestData().setGroupIds(List.of(name)), describe);
      default -> throw new AssertionError(api + " is not about groups.");
    };
  }

  /** The scene's topic, with an offset of the scene's group. */
  static Topic committedTopic(Scene scene) {
    Topic topic = scene.topic();
    scene.site().grantOnly(Right.onGroup(READ, scene.name()), scene.onTopic(READ));
    try (KafkaSocket user = scene.site().connectAsUser()) {
      user.call(GroupWire.commitRequest(scene.name(), topic, 1), 9, OffsetCommitResponseData.class);
    }
    return topic;
  }
}
