-- A deleted topic keeps its row, without its claim on the name, until it is released and purged.
CREATE TABLE topics (
  topic_key  ${autoId},
  topic_id   TEXT NOT NULL UNIQUE,
  name       TEXT NOT NULL,
  partitions INTEGER NOT NULL,
  deleted    BOOLEAN NOT NULL,
  held       BOOLEAN NOT NULL -- whether new partitions start with a hold
);
CREATE UNIQUE INDEX topics_by_live_name ON topics (name) WHERE NOT deleted;

CREATE TABLE topic_settings (
  topic_key BIGINT NOT NULL REFERENCES topics (topic_key) ON DELETE CASCADE,
  name      TEXT NOT NULL,
  setting   TEXT NOT NULL,
  PRIMARY KEY (topic_key, name)
);

-- One row, raised first by every change to topics. It orders the changes, and brokers poll it.
CREATE TABLE topics_version (
  version BIGINT NOT NULL
);
INSERT INTO topics_version (version) VALUES (0);

-- A partition's row is the lock on its offsets, its index rows and its producers.
CREATE TABLE log_partitions (
  partition_key   BIGINT PRIMARY KEY, -- topic_key * 2^20 + partition_index
  topic_id        TEXT NOT NULL,
  partition_index INTEGER NOT NULL,
  log_start       BIGINT NOT NULL DEFAULT 0, -- may fall inside an index row
  end_offset      BIGINT NOT NULL DEFAULT 0,
  end_bytes       BIGINT NOT NULL DEFAULT 0, -- all bytes ever appended
  hold_offset     BIGINT, -- nothing from here on is removed; null once released
  sealed          BOOLEAN NOT NULL DEFAULT FALSE, -- the topic is deleted, so the end is final
  changed_by      INTEGER NOT NULL DEFAULT 0, -- with changed_in, the last entry of log_changes
  changed_in      BIGINT NOT NULL DEFAULT 0 -- not indexed, so that updates touch no index
);
CREATE INDEX log_partitions_by_topic ON log_partitions (topic_id);

-- How often each writer has moved offsets. A row per writer keeps commits from queueing on one row.
CREATE TABLE log_changes (
  writer  INTEGER PRIMARY KEY, -- a broker id, or 0 for moves of a log start
  version BIGINT NOT NULL
);

-- Every committed object, whether or not an index row still refers to it.
CREATE TABLE log_objects (
  object_key     TEXT PRIMARY KEY,
  tier           INTEGER NOT NULL, -- 0 for a WAL object, more for a segment
  size_bytes     BIGINT NOT NULL,
  footer_bytes   INTEGER NOT NULL,
  created_at     BIGINT NOT NULL, -- of a segment: that of its newest input
  dead_bytes     BIGINT NOT NULL DEFAULT 0, -- of the index rows that it has lost
  first_death_at BIGINT, -- when it lost the first
  condemned_at   BIGINT -- when it was found to have none left; it can gain none afterwards
);
CREATE INDEX log_objects_by_age ON log_objects (tier, created_at);
CREATE INDEX log_objects_with_deaths ON log_objects (object_key) WHERE first_death_at IS NOT NULL;

-- The offsets that one object holds of one partition. Rows never overlap, and may leave gaps.
CREATE TABLE log_index (
  partition_key BIGINT NOT NULL,
  base_offset   BIGINT NOT NULL,
  end_offset    BIGINT NOT NULL, -- exclusive
  object_key    TEXT, -- null for a marker, which takes an offset and has no stored bytes
  bytes_before  BIGINT NOT NULL, -- the partition's end_bytes before base_offset
  size_bytes    BIGINT NOT NULL,
  max_timestamp BIGINT NOT NULL,
  appended_at   BIGINT NOT NULL,
  skipped       ${blob} NOT NULL, -- a bit for each stored batch that got no offsets
  PRIMARY KEY (partition_key, end_offset)
);
CREATE INDEX log_index_by_object ON log_index (object_key);

CREATE TABLE log_producers (
  partition_key  BIGINT NOT NULL,
  producer_id    BIGINT NOT NULL,
  epoch          INTEGER NOT NULL,
  recent_batches ${blob} NOT NULL,
  appended_at    BIGINT NOT NULL,
  PRIMARY KEY (partition_key, producer_id)
);

-- One row: the first producer id that no broker has reserved.
CREATE TABLE producer_ids (
  next_id BIGINT NOT NULL
);
INSERT INTO producer_ids (next_id) VALUES (0);
