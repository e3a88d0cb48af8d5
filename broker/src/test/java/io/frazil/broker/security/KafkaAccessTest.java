package io.frazil.broker.security;

import static io.frazil.broker.security.SecuredBroker.USER;
import static io.frazil.broker.security.SecuredBroker.allow;
import static io.frazil.broker.security.SecuredBroker.allowAllWithPrefix;
import static io.frazil.broker.security.SecuredBroker.join;
import static java.util.Objects.requireNonNull;
import static org.apache.kafka.common.acl.AclOperation.ALTER;
import static org.apache.kafka.common.acl.AclOperation.CREATE;
import static org.apache.kafka.common.acl.AclOperation.DESCRIBE;
import static org.apache.kafka.common.acl.AclOperation.READ;
import static org.apache.kafka.common.acl.AclOperation.WRITE;
import static org.apache.kafka.common.acl.AclPermissionType.ALLOW;
import static org.apache.kafka.common.acl.AclPermissionType.DENY;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.frazil.broker.kafka.Wire;
import io.frazil.broker.signin.Clients;
import io.frazil.testkit.KafkaSocket;
import io.frazil.wal.topic.Topic;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.AlterConfigOp;
import org.apache.kafka.clients.admin.AlterConfigOp.OpType;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.clients.admin.DescribeClusterOptions;
import org.apache.kafka.clients.admin.DescribeTopicsOptions;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.acl.AccessControlEntry;
import org.apache.kafka.common.acl.AclBinding;
import org.apache.kafka.common.acl.AclBindingFilter;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.acl.AclPermissionType;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.errors.ClusterAuthorizationException;
import org.apache.kafka.common.errors.InvalidRequestException;
import org.apache.kafka.common.errors.TopicAuthorizationException;
import org.apache.kafka.common.errors.UnknownTopicOrPartitionException;
import org.apache.kafka.common.message.MetadataRequestData;
import org.apache.kafka.common.message.MetadataRequestData.MetadataRequestTopic;
import org.apache.kafka.common.protocol.ApiMessage;
import org.apache.kafka.common.resource.PatternType;
import org.apache.kafka.common.resource.ResourcePattern;
import org.apache.kafka.common.resource.ResourceType;
import org.apache.kafka.common.serialization.StringSerializer;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What ACLs mean to Kafka's own clients. */
class KafkaAccessTest {
  @TempDir static Path dataDir;
  private static SecuredBroker site;
  private static Admin user;

  @BeforeAll
  static void start() {
    site = new SecuredBroker(dataDir, Map.of());
    user = Admin.create(site.userSettings());
  }

  @AfterAll
  static void stop() {
    user.close();
    site.close();
  }

  @Test
  void writeOnOneTopicIsAllThatAProducerNeedsUntilItIsRevoked() throws Exception {
    site.createTopic("sent", Map.of("table.enable", "false"));
    site.grantOnly(Right.onTopic(WRITE, "sent"));
    try (var producer =
        new KafkaProducer<>(site.userSettings(), new StringSerializer(), new StringSerializer())) {
      assertThat(producer.send(new ProducerRecord<>("sent", "a")).get().offset()).isZero();

      site.grantOnly(Right.onTopic(DESCRIBE, "sent"));
      assertThatThrownBy(producer.send(new ProducerRecord<>("sent", "b"))::get)
          .hasCauseInstanceOf(TopicAuthorizationException.class);
    }
    assertThat(site.clients.send("GET", "/metrics", Clients.AS_ADMIN, "").body())
        .contains("frazil_access_denials_total{operation=\"write\",resource=\"topic\"}");
  }

  @Test
  void denyWinsAndHostsAndWildcardsMatchAsInKafka() {
    Stream.of("t-open", "t-secret", "everyone", "near", "far", "unlisted")
        .forEach(name -> site.createTopic(name, Map.of()));
    site.setAcls(
        List.of(
            allowAllWithPrefix("t-"),
            describe("t-secret", "User:*", "*", DENY),
            describe("everyone", "User:*", "*", ALLOW),
            describe("near", USER, "127.0.0.0/8", ALLOW),
            describe("far", USER, "127.0.0.2", ALLOW),
            describe("*", "User:other", "*", ALLOW)));

    assertThat(join(user.listTopics().names())).containsOnly("t-open", "everyone", "near");
    try (Admin anonymous = Admin.create(site.clients.kafka("PLAINTEXT"))) {
      assertThat(join(anonymous.listTopics().names())).containsOnly("everyone");
    }
  }

  @Test
  void existenceAndNamesAreToldOnlyToThoseWhoMayDescribe() {
    Topic hidden = site.createTopic("hidden", Map.of());
    site.grantOnly(Right.onTopic(DESCRIBE, "described"));

    for (String name : List.of("hidden", "absent")) {
      assertThatThrownBy(() -> join(user.describeTopics(List.of(name)).allTopicNames()))
          .hasCauseInstanceOf(TopicAuthorizationException.class);
      assertThatThrownBy(() -> join(user.deleteTopics(List.of(name)).all()))
          .hasCauseInstanceOf(TopicAuthorizationException.class);
    }
    assertThatThrownBy(() -> join(user.deleteTopics(List.of("described")).all()))
        .hasCauseInstanceOf(UnknownTopicOrPartitionException.class);
    try (KafkaSocket socket = site.connectAsUser()) {
      var byId =
          new MetadataRequestData()
              .setTopics(List.of(new MetadataRequestTopic().setName(null).setTopicId(hidden.id())));
      for (ApiMessage request : List.of(byId, Wire.produceRequest(hidden, Wire.batch(1)))) {
        assertThat(socket.call(request, 13, ApiMessage.class).toString())
            .contains("errorCode=29")
            .doesNotContain("hidden");
      }
    }
  }

  @Test
  void repliesShowOnlyTheCallersOperationsAndSettings() {
    site.grantOnly(Right.onCluster(CREATE), Right.onTopic(READ, "made"));

    var created = user.createTopics(List.of(new NewTopic("made", 1, (short) 1)));
    join(created.all());
    assertThatThrownBy(() -> join(created.config("made")))
        .hasCauseInstanceOf(TopicAuthorizationException.class);
    var topics =
        user.describeTopics(
            List.of("made"), new DescribeTopicsOptions().includeAuthorizedOperations(true));
    assertThat(join(topics.allTopicNames()).values())
        .flatMap(TopicDescription::authorizedOperations)
        .containsOnly(READ, DESCRIBE);
    var withOperations = new DescribeClusterOptions().includeAuthorizedOperations(true);
    assertThat(join(user.describeCluster(withOperations).authorizedOperations())).isEmpty();

    site.grantOnly(Right.ALTER_CLUSTER);
    assertThat(join(user.describeCluster(withOperations).authorizedOperations()))
        .containsOnly(ALTER, DESCRIBE);
  }

  @Test
  void aTopicsOwnerCannotUnsetItsTableButMayChangeTheRest() {
    site.createTopic("pointed", Map.of("table.name", "chosen"));
    site.grantOnly(Right.onTopic(AclOperation.ALL, "pointed"));

    alter("pointed", "table.name", "chosen", OpType.SET);
    alter("pointed", "retention.ms", "1000000", OpType.SET);
    assertThatThrownBy(() -> alter("pointed", "table.name", "", OpType.DELETE))
        .hasCauseInstanceOf(ClusterAuthorizationException.class)
        .hasMessageContaining("Cannot change table.name");
  }

  @Test
  void invalidAclsFailAloneAndRepeatsAreStoredOnce() {
    site.grantOnly();
    AclBinding valid = describe("a", USER, "*", ALLOW);
    List<AclBinding> invalid =
        List.of(
            describe("a", "ana", "*", ALLOW),
            describe("a", USER, "127.0.0.0/99", ALLOW),
            describe("a\0", USER, "*", ALLOW),
            describe("a".repeat(2000), USER, "*", ALLOW),
            allow(new Right(READ, ResourceType.CLUSTER, "another")));

    var results =
        site.admin.createAcls(Stream.concat(invalid.stream(), Stream.of(valid)).toList()).values();
    for (AclBinding acl : invalid) {
      assertThatThrownBy(() -> join(requireNonNull(results.get(acl))))
          .hasCauseInstanceOf(InvalidRequestException.class);
    }
    join(site.admin.createAcls(List.of(valid)).all());
    assertThat(join(site.admin.deleteAcls(List.of(AclBindingFilter.ANY)).all()))
        .containsExactly(valid);
  }

  private static void alter(String topic, String key, String value, OpType operation) {
    var edit = new AlterConfigOp(new ConfigEntry(key, value), operation);
    join(
        user.incrementalAlterConfigs(
                Map.of(new ConfigResource(ConfigResource.Type.TOPIC, topic), List.of(edit)))
            .all());
  }

  private static AclBinding describe(
      String topic, String principal, String host, AclPermissionType permission) {
    return new AclBinding(
        new ResourcePattern(ResourceType.TOPIC, topic, PatternType.LITERAL),
        new AccessControlEntry(principal, host, DESCRIBE, permission));
  }
}
