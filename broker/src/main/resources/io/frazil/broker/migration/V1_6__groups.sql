-- A row for each shard of the groups that a broker has ever loaded.
CREATE TABLE group_shards (
  shard       INTEGER PRIMARY KEY,
  epoch       BIGINT NOT NULL, -- Raised by every load. Only the newest load may write.
  next_offset BIGINT NOT NULL  -- Above the log_offset of all of the shard's records.
);

-- What Kafka would keep in __consumer_offsets, fully compacted.
CREATE TABLE group_records (
  shard          INTEGER NOT NULL,
  key_hash       ${blob} NOT NULL, -- SHA-256, as a key can be longer than an index allows.
  producer_id    BIGINT NOT NULL,  -- -1, or the producer whose transaction is yet to be applied.
  producer_epoch INTEGER NOT NULL,
  log_offset     BIGINT NOT NULL,
  record_key     ${blob} NOT NULL,
  record_value   ${blob} NOT NULL,
  PRIMARY KEY (shard, key_hash, producer_id)
);
CREATE INDEX group_records_pending ON group_records (producer_id) WHERE producer_id <> -1;

CREATE TABLE group_settings (
  id_hash  ${blob} PRIMARY KEY, -- SHA-256 of group_id.
  group_id ${blob} NOT NULL,    -- UTF-8.
  settings TEXT NOT NULL        -- A JSON object of strings.
);

-- One row, raised by every change of group_settings.
CREATE TABLE group_settings_version (
  version BIGINT NOT NULL
);
INSERT INTO group_settings_version (version) VALUES (0);
