package io.frazil.broker.security;

import static org.apache.kafka.common.acl.AclOperation.CLUSTER_ACTION;
import static org.apache.kafka.common.acl.AclOperation.DESCRIBE;
import static org.apache.kafka.common.acl.AclOperation.READ;
import static org.apache.kafka.common.acl.AclOperation.WRITE;

import io.frazil.broker.kafka.WireTransaction;
import io.frazil.broker.security.KafkaProbes.Probe;
import io.frazil.wal.transaction.ProducerEpoch;
import java.util.List;
import org.apache.kafka.common.message.DescribeTransactionsRequestData;
import org.apache.kafka.common.message.EndTxnRequestData;
import org.apache.kafka.common.message.ListTransactionsRequestData;
import org.apache.kafka.common.protocol.ApiKeys;
import org.apache.kafka.common.protocol.ApiMessage;

/** The rights that the transaction APIs need. */
final class TransactionProbes {
  private TransactionProbes() {}

  static List<Probe> of(ApiKeys api, Scene scene) {
    String id = scene.name();
    String topic = scene.topic().name();
    var producer = new ProducerEpoch(1, (short) 0);
    Right write = Right.onTransactionalId(WRITE, id);
    return switch (api) {
      case ADD_PARTITIONS_TO_TXN ->
          List.of(
              new Probe(
                  WireTransaction.addRequest(id, producer, topic, 3),
                  0,
                  3,
                  List.of(write, scene.onTopic(WRITE))),
              new Probe(
                  WireTransaction.addRequest(id, producer, topic, 4),
                  4,
                  List.of(Right.onCluster(CLUSTER_ACTION))));
      case END_TXN -> one(new EndTxnRequestData().setTransactionalId(id), write);
      case DESCRIBE_TRANSACTIONS ->
          one(
              new DescribeTransactionsRequestData().setTransactionalIds(List.of(id)),
              Right.onTransactionalId(DESCRIBE, id));
      case DESCRIBE_PRODUCERS -> one(WireTransaction.producersRequest(topic), scene.onTopic(READ));
      // It refuses nobody, and leaves out the ids that the caller may not describe.
      case LIST_TRANSACTIONS -> one(new ListTransactionsRequestData());
      default -> throw new AssertionError(api);
    };
  }

  private static List<Probe> one(ApiMessage request, Right... needs) {
    return List.of(new Probe(request, 0, List.of(needs)));
  }
}
