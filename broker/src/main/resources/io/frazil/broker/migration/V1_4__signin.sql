-- One row. Every change to a user locks it and raises the version, which brokers poll.
CREATE TABLE user_state (
  only_row       INTEGER PRIMARY KEY CHECK (only_row = 1),
  version        BIGINT NOT NULL,
  cluster_secret TEXT NOT NULL
);

-- A user exists for as long as it has a password or a key. Bytes are in Base64.
CREATE TABLE user_passwords (
  user_name  TEXT NOT NULL,
  mechanism  TEXT NOT NULL,
  salt       TEXT NOT NULL,
  iterations INTEGER NOT NULL,
  stored_key TEXT NOT NULL,
  server_key TEXT NOT NULL,
  PRIMARY KEY (user_name, mechanism)
);

CREATE TABLE user_keys (
  key_id     TEXT PRIMARY KEY,
  user_name  TEXT NOT NULL,
  sha256     TEXT NOT NULL,
  created_at BIGINT NOT NULL
);
CREATE INDEX user_keys_by_user ON user_keys (user_name);
