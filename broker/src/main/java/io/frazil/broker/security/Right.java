package io.frazil.broker.security;

/**
 * What a caller must be allowed to do: an operation on a kind of resource, as in Kafka's ACLs. An
 * anonymous caller has every right, which is why the broker listens on loopback by default.
 */
public enum Right {
  NONE,
  DESCRIBE_CLUSTER,
  ALTER_CLUSTER,
  DESCRIBE_TOPIC,
  READ_TOPIC,
  WRITE_TOPIC,
  CREATE_TOPIC,
  ALTER_TOPIC,
  DELETE_TOPIC,
  DESCRIBE_GROUP,
  /** On the topic or the cluster, whichever the request names. */
  DESCRIBE_CONFIGS,
  /** On the topic or the cluster, whichever the request names. */
  ALTER_CONFIGS
}
