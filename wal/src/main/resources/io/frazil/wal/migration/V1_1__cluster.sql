-- One row, made by the first broker. The object store carries the same id.
CREATE TABLE cluster_identity (
  only_row   INTEGER PRIMARY KEY CHECK (only_row = 1),
  cluster_id TEXT NOT NULL
);

-- The cluster's commit counter is the sum. A row per broker keeps commits from queueing on one row.
CREATE TABLE commit_counts (
  broker_id INTEGER PRIMARY KEY,
  commits   BIGINT NOT NULL
);

-- One row: the newest token given to a member or a lease.
CREATE TABLE fencing_tokens (
  newest BIGINT NOT NULL
);
INSERT INTO fencing_tokens (newest) VALUES (0);

-- The address that last had each broker id.
CREATE TABLE broker_addresses (
  broker_id INTEGER PRIMARY KEY,
  host      TEXT NOT NULL,
  port      INTEGER NOT NULL,
  rack      TEXT,
  listeners TEXT NOT NULL -- A line of "name host port" for each.
);

-- A broker is a member for exactly as long as its row exists.
CREATE TABLE members (
  token      BIGINT PRIMARY KEY,
  broker_id  INTEGER NOT NULL UNIQUE REFERENCES broker_addresses (broker_id),
  session_id TEXT NOT NULL,
  heartbeats BIGINT NOT NULL
);

CREATE TABLE leases (
  name   TEXT PRIMARY KEY,
  token  BIGINT NOT NULL,
  holder BIGINT NOT NULL REFERENCES members (token) ON DELETE CASCADE
);
