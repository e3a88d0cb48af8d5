ALTER TABLE log_partitions ADD COLUMN first_open BIGINT; -- where the oldest open transaction starts
ALTER TABLE log_partitions ADD COLUMN aborts_end BIGINT NOT NULL DEFAULT 0; -- after the last abort
ALTER TABLE log_index ADD COLUMN marker ${blob}; -- set if the row has no object

-- A transactional id. Its row is the lock on its transaction, and is taken before any partition.
CREATE TABLE transactions (
  id_hash              TEXT PRIMARY KEY, -- an id may be too long for an index, or hold a NUL
  transactional_id     ${blob} NOT NULL,
  producer_id          BIGINT NOT NULL UNIQUE,
  epoch                INTEGER NOT NULL,
  previous_producer_id BIGINT NOT NULL, -- with previous_epoch, who may repeat a request; or -1
  previous_epoch       INTEGER NOT NULL,
  timeout_ms           INTEGER NOT NULL,
  state                TEXT NOT NULL,
  started_at           BIGINT NOT NULL, -- or -1
  updated_at           BIGINT NOT NULL
);
CREATE INDEX transactions_ongoing ON transactions (started_at) WHERE state = 'ONGOING';

-- The partitions of open transactions.
CREATE TABLE transaction_partitions (
  producer_id   BIGINT NOT NULL,
  partition_key BIGINT NOT NULL,
  first_offset  BIGINT, -- null until the first batch; changed only under the partition's lock
  PRIMARY KEY (producer_id, partition_key)
);
CREATE INDEX transaction_partitions_by_partition
  ON transaction_partitions (partition_key, first_offset);

-- The group shards of open transactions.
CREATE TABLE transaction_shards (
  producer_id BIGINT NOT NULL,
  shard       INTEGER NOT NULL,
  PRIMARY KEY (producer_id, shard)
);

-- Ended transactions that the owner of a group shard has yet to apply.
CREATE TABLE transaction_shard_markers (
  marker_id ${autoId},
  shard     INTEGER NOT NULL,
  marker    ${blob} NOT NULL
);
CREATE INDEX transaction_shard_markers_by_shard ON transaction_shard_markers (shard, marker_id);

-- Aborted transactions, kept as long as their markers.
CREATE TABLE log_aborts (
  partition_key BIGINT NOT NULL,
  marker_offset BIGINT NOT NULL,
  producer_id   BIGINT NOT NULL,
  first_offset  BIGINT NOT NULL,
  stable_after  BIGINT NOT NULL, -- no transaction that ends later starts before this
  PRIMARY KEY (partition_key, marker_offset)
);
