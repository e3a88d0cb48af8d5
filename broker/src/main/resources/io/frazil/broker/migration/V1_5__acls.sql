-- Kafka's ACLs. Types, operations and permissions are the codes of Kafka's protocol.
CREATE TABLE acls (
  id TEXT PRIMARY KEY,
  resource_type INTEGER NOT NULL,
  resource_name TEXT NOT NULL,
  pattern_type INTEGER NOT NULL,
  principal TEXT NOT NULL,
  host TEXT NOT NULL,
  operation INTEGER NOT NULL,
  permission INTEGER NOT NULL
);

-- One row. Every change locks it and gives it a new random value, which brokers poll.
CREATE TABLE acl_revision (revision TEXT NOT NULL);
INSERT INTO acl_revision VALUES ('');
