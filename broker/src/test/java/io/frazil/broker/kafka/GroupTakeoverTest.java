package io.frazil.broker.kafka;

import static io.frazil.broker.kafka.GroupWire.commit;
import static io.frazil.broker.kafka.GroupWire.committed;
import static org.assertj.core.api.Assertions.assertThat;

import io.frazil.broker.cluster.GroupPlacement;
import io.frazil.testkit.KafkaSocket;
import io.frazil.testkit.Postgres;
import io.frazil.wal.membership.Membership;
import io.frazil.wal.topic.Topic;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.message.FindCoordinatorRequestData;
import org.apache.kafka.common.message.FindCoordinatorResponseData;
import org.apache.kafka.common.protocol.Errors;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Two brokers on PostgreSQL, stepped by the test. One dies by no longer being stepped, so that it
 * can still be asked what it would say on waking.
 */
class GroupTakeoverTest {
  @TempDir private Path dataDir;
  private WireBroker first;
  private WireBroker second;
  private KafkaSocket viaFirst;
  private KafkaSocket viaSecond;
  private Topic topic;

  @BeforeEach
  void start() {
    Map<String, String> settings = new HashMap<>(Members.QUICK);
    settings.put("metadata.url", Postgres.newDatabaseUrl());
    first = new WireBroker(dataDir, settings);
    second = new WireBroker(dataDir, settings);
    viaFirst = first.connect();
    viaSecond = second.connect();
    topic = first.newTopic(2);
  }

  @AfterEach
  void stop() {
    first.close();
    second.close();
  }

  @Test
  void aShardIsHandedToTheBrokerThatJoins() {
    String group = groupOf(second);
    // The first has yet to see the second.
    assertThat(commit(viaFirst, group, topic, 1)).isEqualTo(Errors.NONE);
    assertThat(committed(viaSecond, group, topic)).isEqualTo("COORDINATOR_NOT_AVAILABLE");

    first.wal.membership().runOnce();
    first.groups.runOnce();

    assertThat(committed(viaFirst, group, topic)).isEqualTo("NOT_COORDINATOR");
    assertThat(committed(viaSecond, group, topic)).isEqualTo("1");
    var find = new FindCoordinatorRequestData().setKey(group);
    assertThat(viaFirst.call(find, 3, FindCoordinatorResponseData.class).port())
        .isEqualTo(second.port());
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void anEvictedBrokerNeitherWritesNorTellsOfOldOffsets(boolean writesFirst) {
    String group = groupOf(first);
    commit(viaFirst, group, topic, 1);
    evictFirst();
    assertThat(commit(viaSecond, group, topic, 2)).isEqualTo(Errors.NONE);

    if (writesFirst) {
      assertThat(commit(viaFirst, group, topic, 3))
          .isIn(Errors.NOT_COORDINATOR, Errors.COORDINATOR_NOT_AVAILABLE);
    }
    assertThat(committed(viaFirst, group, topic)).contains("COORDINATOR");

    first.wal.membership().runOnce();
    second.wal.membership().runOnce();
    second.groups.runOnce();
    first.groups.runOnce();
    assertThat(committed(viaFirst, group, topic)).isEqualTo("2");
  }

  @Test
  void aWriteThatWasHeldUpCannotLandBehindItsSuccessor() {
    String group = groupOf(first);
    commit(viaFirst, group, topic, 1);
    first.database.failNextWrite(
        late -> {
          evictFirst();
          commit(viaSecond, group, topic, 3);
          late.run();
        });

    assertThat(commit(viaFirst, group, topic, 2)).isNotEqualTo(Errors.NONE);

    second.database.loseNextWrite();
    commit(viaSecond, group, topic, 4);
    assertThat(committed(viaSecond, group, topic)).isEqualTo("3");
  }

  @ParameterizedTest
  @ValueSource(strings = {"classic", "consumer"})
  void membersKeepTheirPartitionsWhenTheirCoordinatorStops(String protocol) {
    first.wal.membership().runOnce();
    String bootstrap = "127.0.0.1:" + second.port();
    String group = groupOf(first);
    try (var members = new Members(bootstrap, group, protocol)) {
      var member = members.join(topic.name());
      members.join(topic.name());
      members.pollUntilShares(1, 1);
      TopicPartition own = member.assignment().iterator().next();
      // Or the client would answer committed() from a fetch that poll() left in flight.
      assertThat(member.position(own)).isZero();
      int generation = member.groupMetadata().generationId();

      first.close();
      second.wal.membership().runOnce();

      var offset = Map.of(own, new OffsetAndMetadata(0, "after"));
      member.commitSync(offset);
      assertThat(member.committed(Set.of(own))).isEqualTo(offset);
      assertThat(member.groupMetadata().generationId()).isEqualTo(generation);
      members.leave(member);
      members.pollUntilShares(2);
    }
  }

  @ParameterizedTest
  @CsvSource({"4, true", "5, true", "4, false", "5, false"})
  void aBrokerThatDiesRightAfterTheDecisionLosesNoOffsets(int version, boolean coordinatedByOther) {
    String group = groupOf(coordinatedByOther ? second : first);
    KafkaSocket coordinator = coordinatedByOther ? viaSecond : viaFirst;
    var transaction = new WireTransaction(viaFirst, topic);
    if (version < 5) {
      transaction.addOffsets(group, version);
    }
    assertThat(transaction.commitOffset(coordinator, group, 7, version)).isEqualTo(Errors.NONE);
    assertThat(committed(coordinator, group, topic)).isEqualTo("UNSTABLE_OFFSET_COMMIT");

    first.database.loseNextReply();
    assertThat(transaction.end(true, version)).isNotEqualTo(Errors.NONE);
    evictFirst();

    assertThat(committed(viaSecond, group, topic)).isEqualTo("7");
    var successor = new WireTransaction(viaSecond, topic);
    assertThat(transaction.commitOffset(viaSecond, group, 8, version))
        .isEqualTo(Errors.INVALID_PRODUCER_EPOCH);
    successor.commitOffset(viaSecond, group, 9, 5);
    successor.end(true, 5);
    assertThat(committed(viaSecond, group, topic)).isEqualTo("9");
  }

  private void evictFirst() {
    for (int i = 0; i <= Membership.MISSED_HEARTBEATS; i++) {
      second.wal.membership().runOnce();
    }
  }

  /** A group that falls to this broker while both are members. */
  private String groupOf(WireBroker broker) {
    return IntStream.range(0, 100)
        .mapToObj(i -> "group-" + i)
        .filter(
            id ->
                GroupPlacement.ownerOf(GroupPlacement.shardOf(id), second.wal.membership().live())
                    == broker.id())
        .findFirst()
        .orElseThrow();
  }
}
