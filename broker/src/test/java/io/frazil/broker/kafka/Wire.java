package io.frazil.broker.kafka;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.frazil.testkit.KafkaSocket;
import io.frazil.wal.topic.Topic;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.apache.kafka.common.compress.Compression;
import org.apache.kafka.common.message.FetchRequestData;
import org.apache.kafka.common.message.FetchRequestData.FetchPartition;
import org.apache.kafka.common.message.FetchRequestData.FetchTopic;
import org.apache.kafka.common.message.FetchResponseData;
import org.apache.kafka.common.message.FetchResponseData.PartitionData;
import org.apache.kafka.common.message.ListOffsetsRequestData;
import org.apache.kafka.common.message.ListOffsetsRequestData.ListOffsetsPartition;
import org.apache.kafka.common.message.ListOffsetsRequestData.ListOffsetsTopic;
import org.apache.kafka.common.message.ListOffsetsResponseData;
import org.apache.kafka.common.message.ListOffsetsResponseData.ListOffsetsPartitionResponse;
import org.apache.kafka.common.message.MetadataRequestData;
import org.apache.kafka.common.message.MetadataRequestData.MetadataRequestTopic;
import org.apache.kafka.common.message.MetadataResponseData;
import org.apache.kafka.common.message.MetadataResponseData.MetadataResponseTopic;
import org.apache.kafka.common.message.ProduceRequestData;
import org.apache.kafka.common.message.ProduceRequestData.PartitionProduceData;
import org.apache.kafka.common.message.ProduceRequestData.TopicProduceData;
import org.apache.kafka.common.message.ProduceResponseData;
import org.apache.kafka.common.message.ProduceResponseData.PartitionProduceResponse;
import org.apache.kafka.common.protocol.Errors;
import org.apache.kafka.common.record.internal.MemoryRecords;
import org.apache.kafka.common.record.internal.SimpleRecord;

/** Requests as tests send them. Each names its topic both ways, so it suits every version. */
public final class Wire {
  static final int PRODUCE = 12;
  static final int FETCH = 12;

  private Wire() {}

  static SimpleRecord[] records(int count) {
    return IntStream.range(0, count)
        .mapToObj(i -> new SimpleRecord(1000L, ("value " + i).getBytes(UTF_8)))
        .toArray(SimpleRecord[]::new);
  }

  public static MemoryRecords batch(int count) {
    return MemoryRecords.withRecords(Compression.NONE, records(count));
  }

  static MemoryRecords batchOfBytes(int bytes) {
    return MemoryRecords.withRecords(Compression.NONE, new SimpleRecord(1000L, new byte[bytes]));
  }

  static MemoryRecords batchAt(long... timestamps) {
    return MemoryRecords.withRecords(
        Compression.NONE,
        LongStream.of(timestamps)
            .mapToObj(timestamp -> new SimpleRecord(timestamp, new byte[1]))
            .toArray(SimpleRecord[]::new));
  }

  /** The batches go to partitions 0, 1 and so on. */
  public static ProduceRequestData produceRequest(Topic topic, MemoryRecords... batches) {
    var data = new TopicProduceData().setName(topic.name()).setTopicId(topic.id());
    for (int i = 0; i < batches.length; i++) {
      data.partitionData().add(new PartitionProduceData().setIndex(i).setRecords(batches[i]));
    }
    var request = new ProduceRequestData().setAcks((short) -1).setTimeoutMs(30_000);
    request.topicData().add(data);
    return request;
  }

  static List<PartitionProduceResponse> produced(KafkaSocket socket) {
    var reply = socket.receive(ProduceResponseData.class);
    return reply.responses().iterator().next().partitionResponses();
  }

  static PartitionProduceResponse produce(
      KafkaSocket socket, Topic topic, MemoryRecords... batches) {
    socket.send(produceRequest(topic, batches), PRODUCE);
    return produced(socket).get(0);
  }

  /** The offsets are those of partitions 0, 1 and so on. */
  public static FetchRequestData fetchRequest(Topic topic, int partitionMaxBytes, long... offsets) {
    var data = new FetchTopic().setTopic(topic.name()).setTopicId(topic.id());
    for (int i = 0; i < offsets.length; i++) {
      data.partitions()
          .add(
              new FetchPartition()
                  .setPartition(i)
                  .setFetchOffset(offsets[i])
                  .setPartitionMaxBytes(partitionMaxBytes));
    }
    return new FetchRequestData().setMinBytes(1).setTopics(List.of(data));
  }

  static List<PartitionData> fetched(KafkaSocket socket) {
    return socket.receive(FetchResponseData.class).responses().get(0).partitions();
  }

  static List<PartitionData> fetch(KafkaSocket socket, FetchRequestData request) {
    socket.send(request, FETCH);
    return fetched(socket);
  }

  static PartitionData fetch(KafkaSocket socket, Topic topic, long offset) {
    return fetch(socket, fetchRequest(topic, 1 << 20, offset)).get(0);
  }

  static List<Long> offsetsIn(PartitionData partition) {
    List<Long> offsets = new ArrayList<>();
    for (var batch : ((MemoryRecords) partition.records()).batches()) {
      batch.ensureValid();
      batch.forEach(record -> offsets.add(record.offset()));
    }
    return offsets;
  }

  static ListOffsetsPartitionResponse listOffset(
      KafkaSocket socket, Topic topic, long timestamp, int version) {
    var wanted =
        new ListOffsetsTopic()
            .setName(topic.name())
            .setPartitions(List.of(new ListOffsetsPartition().setTimestamp(timestamp)));
    var request = new ListOffsetsRequestData().setReplicaId(-1).setTopics(List.of(wanted));
    var reply = socket.call(request, version, ListOffsetsResponseData.class);
    return reply.topics().get(0).partitions().get(0);
  }

  public static MetadataRequestData metadataRequest(String topic) {
    return new MetadataRequestData().setTopics(List.of(new MetadataRequestTopic().setName(topic)));
  }

  static MetadataResponseTopic metadata(
      KafkaSocket socket, MetadataRequestData request, int version) {
    return socket.call(request, version, MetadataResponseData.class).topics().iterator().next();
  }

  static Errors error(PartitionProduceResponse reply) {
    return Errors.forCode(reply.errorCode());
  }

  static Errors error(PartitionData reply) {
    return Errors.forCode(reply.errorCode());
  }
}
