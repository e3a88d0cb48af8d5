package io.frazil.broker.security;

import static org.apache.kafka.common.acl.AclOperation.DESCRIBE;
import static org.apache.kafka.common.acl.AclOperation.READ;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.frazil.broker.kafka.GroupWire;
import io.frazil.testkit.KafkaSocket;
import io.frazil.wal.topic.Topic;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.message.ConsumerGroupDescribeRequestData;
import org.apache.kafka.common.message.ConsumerGroupDescribeResponseData;
import org.apache.kafka.common.message.ConsumerGroupDescribeResponseData.DescribedGroup;
import org.apache.kafka.common.message.ConsumerGroupHeartbeatRequestData;
import org.apache.kafka.common.message.ConsumerGroupHeartbeatResponseData;
import org.apache.kafka.common.message.ListGroupsRequestData;
import org.apache.kafka.common.message.ListGroupsResponseData;
import org.apache.kafka.common.message.ListGroupsResponseData.ListedGroup;
import org.apache.kafka.common.message.OffsetFetchRequestData;
import org.apache.kafka.common.message.OffsetFetchResponseData;
import org.apache.kafka.common.message.StreamsGroupHeartbeatResponseData;
import org.apache.kafka.common.protocol.Errors;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What the group APIs hide, rather than refuse. */
class GroupAccessTest {
  @TempDir static Path dataDir;
  private static SecuredBroker site;

  private final KafkaSocket user = site.connectAsUser();

  @BeforeAll
  static void start() {
    site =
        new SecuredBroker(
            dataDir, Map.of("table.enable", "false", "group.consumer.assignment.interval.ms", "0"));
  }

  @AfterEach
  void disconnect() {
    user.close();
  }

  @AfterAll
  static void stop() {
    site.close();
  }

  @Test
  void aListHasTheGroupsThatOneMayDescribe() {
    GroupProbes.committedTopic(new Scene(site, "shown"));
    GroupProbes.committedTopic(new Scene(site, "hidden"));

    site.grantOnly(Right.onGroup(DESCRIBE, "shown"));
    assertThat(listed()).containsExactly("shown");
    site.grantOnly(Right.DESCRIBE_CLUSTER);
    assertThat(listed()).contains("shown", "hidden");
  }

  private List<String> listed() {
    return user.call(new ListGroupsRequestData(), 5, ListGroupsResponseData.class).groups().stream()
        .map(ListedGroup::groupId)
        .toList();
  }

  @Test
  void allOffsetsAreThoseOfTheTopicsThatOneMayDescribe() {
    var scene = new Scene(site, "offsets");
    GroupProbes.committedTopic(scene);
    var all = new OffsetFetchRequestData().setGroupId("offsets").setTopics(null);
    assertThat(user.call(all, 7, OffsetFetchResponseData.class).topics()).hasSize(1);

    site.grantOnly(Right.onGroup(DESCRIBE, "offsets"));
    assertThat(user.call(all, 7, OffsetFetchResponseData.class).topics()).isEmpty();
  }

  @Test
  void aPatternMatchesOnlyTheTopicsThatTheMemberMayDescribe() {
    Topic open = site.createTopic("match-open", Map.of());
    site.createTopic("match-secret", Map.of());
    site.grantOnly(Right.onGroup(READ, "pattern"), Right.onTopic(DESCRIBE, open.name()));
    var join =
        GroupWire.consumerJoinRequest("pattern", "")
            .setSubscribedTopicNames(List.of())
            .setSubscribedTopicRegex("match-.*");

    await().atMost(Duration.ofSeconds(60)).until(() -> !assigned(join).isEmpty());
    assertThat(assigned(join)).containsExactly(open.id());

    site.grantOnly(Right.onGroup(DESCRIBE, "pattern"));
    var describe = new ConsumerGroupDescribeRequestData().setGroupIds(List.of("pattern"));
    DescribedGroup group =
        user.call(describe, 1, ConsumerGroupDescribeResponseData.class).groups().get(0);
    assertThat(group.errorCode()).isEqualTo(Errors.TOPIC_AUTHORIZATION_FAILED.code());
    assertThat(group.members()).isEmpty();
  }

  private List<Uuid> assigned(ConsumerGroupHeartbeatRequestData join) {
    return user
        .call(join, 1, ConsumerGroupHeartbeatResponseData.class)
        .assignment()
        .topicPartitions()
        .stream()
        .map(topic -> topic.topicId())
        .toList();
  }

  @Test
  void aTopologyCreatesNoTopicThatItsMemberMayNot() {
    site.createTopic("source", Map.of());
    site.grantOnly(
        Right.onGroup(READ, "app"),
        Right.onTopic(DESCRIBE, "source"),
        Right.onTopic(DESCRIBE, "store"));

    var reply =
        user.call(
            GroupWire.streamsJoinRequest("app", "source", "store"),
            1,
            StreamsGroupHeartbeatResponseData.class);

    assertThat(reply.status())
        .anyMatch(status -> status.statusDetail().contains("lacks the right Create"));
  }
}
