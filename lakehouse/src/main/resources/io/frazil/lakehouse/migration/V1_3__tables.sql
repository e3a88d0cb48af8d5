-- Offsets are text: one number per partition, with commas between.

-- Who has which table name. Rows outlive their topics, so a re-created topic finds its table.
CREATE TABLE table_names (
  namespace TEXT NOT NULL,
  name TEXT NOT NULL,
  claimant TEXT NOT NULL,
  PRIMARY KEY (namespace, name),
  UNIQUE (namespace, claimant)
);

-- The topics that have written to the table of each name. Rows stay, as the table's rows may.
CREATE TABLE table_feeds (
  namespace TEXT NOT NULL,
  name TEXT NOT NULL,
  topic TEXT NOT NULL,
  PRIMARY KEY (namespace, name, topic)
);

-- Each topic's table, and how far it has come.
CREATE TABLE table_bindings (
  topic_id TEXT PRIMARY KEY,
  version BIGINT NOT NULL DEFAULT 0,
  phase TEXT NOT NULL DEFAULT 'NEW',
  namespace TEXT NOT NULL DEFAULT '',
  table_name TEXT NOT NULL DEFAULT '',
  dead_letter_name TEXT NOT NULL DEFAULT '',
  table_uuid TEXT,
  next_offsets TEXT NOT NULL DEFAULT '',
  progress TEXT,
  pause_reason TEXT,
  problem TEXT,
  upkeep TEXT,
  tally TEXT,
  abandoned BIGINT NOT NULL DEFAULT 0,
  committed_at BIGINT
);

-- Stretches of the log on their way to a table: planned, then claimed, then staged.
CREATE TABLE table_ranges (
  id ${autoId},
  topic_id TEXT NOT NULL,
  table_uuid TEXT NOT NULL,
  from_offsets TEXT NOT NULL,
  to_offsets TEXT NOT NULL,
  claimed_by BIGINT,
  problem TEXT,
  conversion_id TEXT,
  staged_at BIGINT,
  staged_files TEXT,
  rowless BOOLEAN NOT NULL DEFAULT FALSE, -- only markers and aborted records; it waits for rows
  dead_letters ${blob}
);
CREATE INDEX table_ranges_by_topic ON table_ranges (topic_id, id);

-- Written before each table commit. Landed ones stay as long as their snapshots, to tell where a
-- rolled-back table stands.
CREATE TABLE table_commits (
  topic_id TEXT NOT NULL,
  commit_id TEXT NOT NULL,
  to_offsets TEXT NOT NULL,
  contents TEXT NOT NULL,
  sequence_number BIGINT,
  PRIMARY KEY (topic_id, commit_id)
);

-- Dead letters that a table commit decided on. They are owed once that commit has landed.
CREATE TABLE table_dead_letters (
  topic_id TEXT NOT NULL,
  conversion_id TEXT NOT NULL,
  range_id BIGINT NOT NULL,
  from_offsets TEXT NOT NULL,
  to_offsets TEXT NOT NULL,
  failed_at BIGINT NOT NULL,
  letters ${blob} NOT NULL,
  owed BOOLEAN NOT NULL DEFAULT FALSE,
  PRIMARY KEY (topic_id, conversion_id)
);
