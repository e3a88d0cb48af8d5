package io.frazil.broker.kafka;

import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.frazil.broker.app.Broker;
import io.frazil.broker.app.LocalBrokers;
import io.frazil.testkit.ChildProcess;
import io.frazil.testkit.KafkaSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.AlterConfigOp;
import org.apache.kafka.clients.admin.Config;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.clients.admin.ConsumerGroupDescription;
import org.apache.kafka.clients.admin.GroupListing;
import org.apache.kafka.clients.admin.MemberDescription;
import org.apache.kafka.clients.admin.MemberToRemove;
import org.apache.kafka.clients.admin.NewPartitions;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.RemoveMembersFromConsumerGroupOptions;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.consumer.SubscriptionPattern;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.errors.GroupIdNotFoundException;
import org.apache.kafka.common.errors.GroupNotEmptyException;
import org.apache.kafka.common.errors.GroupSubscribedToTopicException;
import org.apache.kafka.common.errors.InvalidConfigurationException;
import org.apache.kafka.common.errors.OffsetMetadataTooLarge;
import org.apache.kafka.common.message.ConsumerGroupHeartbeatResponseData;
import org.apache.kafka.common.utils.Utils;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Unchanged consumers and admin clients against a whole broker. */
class ConsumerGroupsTest {
  @TempDir private static Path dataDir;
  private static Broker broker;
  private static Admin admin;
  private static int names;

  /** Of the test's topic, which has four partitions, and of its group. */
  private final String name = "case" + names++ + "x";

  private final TopicPartition first = new TopicPartition(name, 0);

  @BeforeAll
  static void start() {
    broker = LocalBrokers.start(dataDir, Members.QUICK);
    admin = Admin.create(Map.of("bootstrap.servers", broker.bootstrapServers()));
  }

  @BeforeEach
  void createTopic() throws Exception {
    admin.createTopics(List.of(new NewTopic(name, 4, (short) 1))).all().get();
  }

  @AfterAll
  static void stop() {
    admin.close();
    broker.close();
  }

  @ParameterizedTest
  @ValueSource(strings = {"classic", "consumer"})
  void membersSharePartitionsAndGoOnWhereTheOthersCommitted(String protocol) throws Exception {
    Members.send(broker.bootstrapServers(), name, "a", "b");
    try (var members = members(protocol)) {
      var leaver = members.join(name);
      members.pollUntil(() -> members.received.size() == 2);
      leaver.commitSync();

      members.join(name);
      members.pollUntilShares(2, 2);
      admin.createPartitions(Map.of(name, NewPartitions.increaseTo(6))).all().get();
      members.join(name);
      members.pollUntilShares(2, 2, 2);
      members.leave(leaver);
      members.pollUntilShares(3, 3);

      Members.send(broker.bootstrapServers(), name, "c");
      members.pollUntil(() -> members.received.contains("c"));
      assertThat(members.received).containsExactly("a", "b", "c");
      assertThat(describe().type().toString()).isEqualToIgnoringCase(protocol);
      assertThat(describe().members())
          .extracting(MemberDescription::clientId)
          .containsExactlyInAnyOrder(name + "-1", name + "-2");
      assertThatThrownBy(() -> admin.deleteConsumerGroups(List.of(name)).all().get())
          .hasCauseInstanceOf(GroupNotEmptyException.class);
      assertThatThrownBy(() -> admin.deleteConsumerGroupOffsets(name, Set.of(first)).all().get())
          .hasCauseInstanceOf(GroupSubscribedToTopicException.class);
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"classic", "consumer"})
  void aStaticMemberKeepsItsPartitionsWhileAwayUntilItIsRemoved(String protocol) throws Exception {
    try (var members = members(protocol)) {
      var steady = members.join(name);
      var restarting = members.add(Map.of("group.instance.id", "pod"));
      restarting.subscribe(List.of(name));
      members.pollUntilShares(2, 2);
      Set<TopicPartition> own = restarting.assignment();
      int generation = steady.groupMetadata().generationId();

      members.leave(restarting);
      var restarted = members.add(Map.of("group.instance.id", "pod"));
      restarted.subscribe(List.of(name));
      members.pollUntilShares(2, 2);
      assertThat(restarted.assignment()).isEqualTo(own);
      assertThat(steady.groupMetadata().generationId()).isEqualTo(generation);

      members.leave(restarted);
      admin
          .removeMembersFromConsumerGroup(
              name, new RemoveMembersFromConsumerGroupOptions(List.of(new MemberToRemove("pod"))))
          .all()
          .get();
      members.pollUntilShares(4);
    }
  }

  @Test
  void theBrokerResolvesAPattern() throws Exception {
    admin.createTopics(List.of(new NewTopic(name + "-too", 1, (short) 1))).all().get();
    try (var members = members("consumer")) {
      members.add(Map.of()).subscribe(new SubscriptionPattern(name + ".*"));
      members.pollUntilShares(5);
    }
  }

  @Test
  void aPatternThatWouldFillTheHeapIsRefused() {
    try (var members = members("consumer")) {
      members.add(Map.of()).subscribe(new SubscriptionPattern("((a{1000}){1000}){1000}"));

      assertThatThrownBy(() -> members.pollUntilShares(1)).hasMessageContaining("counted repeats");
    }
  }

  @Test
  void offsetsKeepTheirMetadataAndCanBeAlteredAndDeleted() throws Exception {
    var offset = new OffsetAndMetadata(7, Optional.of(0), "größe \0 😀");
    alter(first, offset);
    assertThat(offsets()).containsExactly(Map.entry(first, offset));
    assertThat(admin.listGroups().all().get()).extracting(GroupListing::groupId).contains(name);

    assertThatThrownBy(() -> alter(first, new OffsetAndMetadata(8, "x".repeat(4097))))
        .hasCauseInstanceOf(OffsetMetadataTooLarge.class);
    admin.deleteConsumerGroupOffsets(name, Set.of(first)).all().get();
    assertThat(offsets()).isEmpty();

    admin.deleteConsumerGroups(List.of(name)).all().get();
    assertThatThrownBy(this::describe).hasCauseInstanceOf(GroupIdNotFoundException.class);
  }

  @Test
  void aTopicThatIsMadeAnewHasNoOffsets() throws Exception {
    alter(first, new OffsetAndMetadata(7));

    admin.deleteTopics(List.of(name)).all().get();
    createTopic();

    assertThat(offsets()).isEmpty();
  }

  @Test
  void aGroupsOwnSettingsAreCheckedDescribedAndObeyed() throws Exception {
    String key = "consumer.heartbeat.interval.ms";
    assertThat(settings().get(key).value()).isEqualTo("50");
    assertThatThrownBy(() -> set(key, "1")).hasCauseInstanceOf(InvalidConfigurationException.class);
    assertThatThrownBy(() -> set("consumer.heartbeat.intervall.ms", "70"))
        .hasMessageContaining(key);

    set(key, "70");

    assertThat(settings().get(key).value()).isEqualTo("70");
    assertThat(settings().get(key).source())
        .isEqualTo(ConfigEntry.ConfigSource.DYNAMIC_GROUP_CONFIG);
    try (var socket = new KafkaSocket(Utils.getPort(broker.bootstrapServers()))) {
      var join = GroupWire.consumerJoinRequest(name, name);
      WireBroker.eventually(
          () ->
              socket.call(join, 1, ConsumerGroupHeartbeatResponseData.class).heartbeatIntervalMs()
                  == 70);
    }
  }

  @Test
  void theFeaturesOfTheNewProtocolsAreInForce() throws Exception {
    assertThat(admin.describeFeatures().featureMetadata().get().finalizedFeatures())
        .containsKeys("group.version", "streams.version");
  }

  @Tag("full")
  @Test
  void librdkafkaGoesOnWhereItsGroupCommitted(@TempDir Path scratch) throws Exception {
    for (String value : List.of("before", "after")) {
      Members.send(broker.bootstrapServers(), name, value);
      ChildProcess.run(
          new ProcessBuilder(
              "kcat",
              "-b",
              broker.bootstrapServers(),
              "-e",
              "-q",
              "-X",
              "auto.offset.reset=earliest",
              "-X",
              "fetch.wait.max.ms=10",
              "-G",
              name,
              name),
          scratch.resolve(value));
      assertThat(Files.readAllLines(scratch.resolve(value))).containsExactly(value);
    }
  }

  private Members members(String protocol) {
    return new Members(broker.bootstrapServers(), name, protocol);
  }

  private ConsumerGroupDescription describe() throws Exception {
    return requireNonNull(admin.describeConsumerGroups(List.of(name)).all().get().get(name));
  }

  private void alter(TopicPartition partition, OffsetAndMetadata offset) throws Exception {
    admin.alterConsumerGroupOffsets(name, Map.of(partition, offset)).all().get();
  }

  private Map<TopicPartition, OffsetAndMetadata> offsets() throws Exception {
    return admin.listConsumerGroupOffsets(name).partitionsToOffsetAndMetadata().get();
  }

  private Config settings() throws Exception {
    var group = new ConfigResource(ConfigResource.Type.GROUP, name);
    return requireNonNull(admin.describeConfigs(List.of(group)).all().get().get(group));
  }

  private void set(String key, String value) throws Exception {
    var edit = new AlterConfigOp(new ConfigEntry(key, value), AlterConfigOp.OpType.SET);
    admin
        .incrementalAlterConfigs(
            Map.of(new ConfigResource(ConfigResource.Type.GROUP, name), List.of(edit)))
        .all()
        .get();
  }
}
