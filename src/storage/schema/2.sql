-- From format version 1 to 2.

-- In a warehouse bucket a location is a path, which can be used again while its last table is in the trash. One more
-- entry of such a bucket, in the state 'loose', owns the files that lie in no table.
ALTER TABLE entries ADD COLUMN scheme TEXT NOT NULL DEFAULT 's3';
DROP INDEX entries_by_location;
CREATE INDEX entries_by_location ON entries (bucket, (prefix || '/')) WHERE state IN ('live', 'staged', 'unregistered');
CREATE INDEX entries_dropped_by_location ON entries (bucket, prefix) WHERE state = 'dropped';

-- Which object each key outside the tables leads to. Replacing a file is one change to this row.
CREATE TABLE loose_files (
  owner TEXT NOT NULL,
  name TEXT NOT NULL,
  path TEXT NOT NULL,  -- In objects.
  sent_by TEXT NOT NULL,
  PRIMARY KEY (owner, name)
) WITHOUT ROWID;
CREATE INDEX objects_deleted ON objects (owner, marked_ms) WHERE state = 'deleted';
CREATE INDEX objects_condemned ON objects (owner) WHERE state = 'condemned';

-- A queue for each table, in order of id.
CREATE TABLE hive_locks (
  id BIGINT PRIMARY KEY,
  target TEXT NOT NULL,  -- An entry, or a name that has none yet; empty once its commit is made.
  seen_ms BIGINT NOT NULL,
  details TEXT NOT NULL  -- A JSON object; empty for a lock of the server's own.
);
CREATE INDEX hive_locks_by_target ON hive_locks (target, id);

-- What holds for a time.
CREATE TABLE leases (
  name TEXT PRIMARY KEY,
  holder TEXT NOT NULL,
  expires_ms BIGINT NOT NULL
) WITHOUT ROWID;
CREATE INDEX leases_by_age ON leases (expires_ms);

-- The maintenance runs that are queued or under way, when several servers share the store. Each row is a lease.
CREATE TABLE active_runs (
  id TEXT PRIMARY KEY,
  server TEXT NOT NULL,
  seen_ms BIGINT NOT NULL,
  holds TEXT NOT NULL,  -- The entry that no other run may start on; or empty.
  run TEXT NOT NULL  -- A JSON object.
) WITHOUT ROWID;

-- Kept up only in PostgreSQL, where it differs after each transaction that changes an entry.
ALTER TABLE installation ADD COLUMN entries_stamp BIGINT NOT NULL DEFAULT 0;

CREATE TABLE format (
  version BIGINT NOT NULL
);
INSERT INTO format VALUES (2);
