-- The catalog store of format version 1. Ids are UUIDs; times are milliseconds since the epoch.
-- A namespace's name is its levels joined by the byte 0x1F.

CREATE TABLE buckets (
  name TEXT PRIMARY KEY,
  id TEXT NOT NULL UNIQUE,
  kind TEXT NOT NULL,
  created_ms BIGINT NOT NULL
) WITHOUT ROWID;

CREATE TABLE namespaces (
  id TEXT PRIMARY KEY,
  bucket TEXT NOT NULL,
  name TEXT NOT NULL,
  parent TEXT NOT NULL,
  lineage TEXT NOT NULL,  -- The ids from its bucket down to itself, joined by spaces.
  created_ms BIGINT NOT NULL,
  properties TEXT NOT NULL  -- A JSON object.
) WITHOUT ROWID;
CREATE UNIQUE INDEX namespaces_by_name ON namespaces (bucket, name);
CREATE INDEX namespaces_by_parent ON namespaces (bucket, parent, name);

-- Tables and views. A dropped one keeps its names, and may outlive its namespace and bucket.
CREATE TABLE entries (
  id TEXT PRIMARY KEY,
  kind TEXT NOT NULL,  -- table, view
  state TEXT NOT NULL,  -- staged, live, dropped, unregistered, condemned
  bucket TEXT NOT NULL,
  namespace TEXT NOT NULL,
  name TEXT NOT NULL,
  lineage TEXT NOT NULL,  -- That of its namespace.
  prefix TEXT NOT NULL,  -- Its location within the bucket.
  metadata_path TEXT NOT NULL,  -- The pointer, within the location; empty while it has no metadata.
  metadata_version BIGINT NOT NULL,  -- The number in the name of the next metadata file.
  revision BIGINT NOT NULL,  -- Grows with each change to this row: what compare-and-set compares.
  created_by TEXT NOT NULL,
  created_ms BIGINT NOT NULL,
  updated_ms BIGINT NOT NULL
) WITHOUT ROWID;
CREATE UNIQUE INDEX entries_by_name ON entries (bucket, namespace, name) WHERE state = 'live';
CREATE UNIQUE INDEX entries_by_location ON entries (bucket, prefix);
CREATE INDEX entries_not_live ON entries (state, updated_ms) WHERE state <> 'live';

-- Entries whose record in storage may be behind their row.
CREATE TABLE stale_records (
  entry TEXT PRIMARY KEY
) WITHOUT ROWID;

CREATE TABLE objects (
  owner TEXT NOT NULL,  -- An entry.
  path TEXT NOT NULL,  -- Within the owner's location.
  state TEXT NOT NULL,  -- claimed, live, deleted, condemned
  role TEXT NOT NULL,  -- upload: no commit has named it since it came; named: one has; metadata: a commit wrote it.
  uploaded_ms BIGINT NOT NULL,  -- The last time that it was sent.
  marked_ms BIGINT,  -- Since when the sweep has known that nothing refers to it.
  created_ms BIGINT NOT NULL,
  headers TEXT NOT NULL,  -- A JSON object of what is sent back with it, such as its content type; or empty.
  size BIGINT NOT NULL,
  etag TEXT NOT NULL,
  crc64 BLOB NOT NULL,
  block_crcs BLOB NOT NULL  -- A big-endian CRC-32C for each 64 KiB.
);
CREATE UNIQUE INDEX objects_by_path ON objects (owner, path);
CREATE INDEX objects_claimed ON objects (owner) WHERE state = 'claimed';

-- When the sweep last read all of a table's manifests.
CREATE TABLE sweeps (
  entry TEXT PRIMARY KEY,
  proved_ms BIGINT NOT NULL
) WITHOUT ROWID;

CREATE TABLE uploads (
  id TEXT PRIMARY KEY,
  owner TEXT NOT NULL,
  path TEXT NOT NULL,
  created_ms BIGINT NOT NULL,
  headers TEXT NOT NULL
) WITHOUT ROWID;

CREATE TABLE parts (
  upload TEXT NOT NULL,
  number BIGINT NOT NULL,
  file TEXT NOT NULL,
  created_ms BIGINT NOT NULL,
  checksums TEXT NOT NULL,  -- A JSON object of those that came with it, by header name.
  size BIGINT NOT NULL,
  etag TEXT NOT NULL,
  crc64 BLOB NOT NULL,
  block_crcs BLOB NOT NULL,
  PRIMARY KEY (upload, number)
);

CREATE TABLE tags (
  resource TEXT NOT NULL,
  name TEXT NOT NULL,
  value TEXT NOT NULL,
  PRIMARY KEY (resource, name)
) WITHOUT ROWID;

-- How each request that carried an Idempotency-Key ended.
CREATE TABLE receipts (
  principal TEXT NOT NULL,
  request_key TEXT NOT NULL,
  fingerprint TEXT NOT NULL,
  refusal_status BIGINT,
  result TEXT NOT NULL,
  created_ms BIGINT NOT NULL,
  PRIMARY KEY (principal, request_key)
) WITHOUT ROWID;
CREATE INDEX receipts_by_age ON receipts (created_ms);

-- Users and roles.
CREATE TABLE principals (
  id TEXT PRIMARY KEY,
  kind TEXT NOT NULL,  -- user, role
  name TEXT NOT NULL UNIQUE,
  disabled BIGINT NOT NULL,
  created_ms BIGINT NOT NULL
) WITHOUT ROWID;

CREATE TABLE memberships (
  member TEXT NOT NULL,
  role TEXT NOT NULL,
  PRIMARY KEY (member, role)
) WITHOUT ROWID;
CREATE INDEX memberships_by_role ON memberships (role);

CREATE TABLE access_keys (
  id TEXT PRIMARY KEY,
  principal TEXT NOT NULL,
  sealed_secret BLOB NOT NULL,  -- Encrypted under the master key.
  created_ms BIGINT NOT NULL,
  expires_ms BIGINT,
  last_used_ms BIGINT,
  heirs_expire_ms BIGINT  -- For one that a sign-in link gave: when the keys that it makes must expire at the latest.
) WITHOUT ROWID;
CREATE INDEX access_keys_by_principal ON access_keys (principal);

CREATE TABLE sign_in_links (
  code_sha256 TEXT PRIMARY KEY,
  principal TEXT NOT NULL,
  issuing_key TEXT NOT NULL,
  expires_ms BIGINT NOT NULL
) WITHOUT ROWID;

CREATE TABLE grants (
  principal TEXT NOT NULL,
  resource TEXT NOT NULL,  -- A bucket, namespace or entry.
  privilege TEXT NOT NULL,
  PRIMARY KEY (principal, resource, privilege)
) WITHOUT ROWID;
CREATE INDEX grants_by_resource ON grants (resource);

-- One row, from the first start.
CREATE TABLE installation (
  master_key_check TEXT NOT NULL,
  access_revision BIGINT NOT NULL  -- Grows with each change to principals, memberships, keys and grants.
);

CREATE TABLE audit (
  id INTEGER PRIMARY KEY,
  time_ms BIGINT NOT NULL,
  refused BIGINT NOT NULL,
  sequence BIGINT NOT NULL,  -- Counts changes and refusals apart, so that neither can push the other out.
  who TEXT NOT NULL,
  access_key TEXT NOT NULL,
  address TEXT NOT NULL,
  action TEXT NOT NULL,
  subject TEXT NOT NULL,
  detail TEXT NOT NULL
);
CREATE UNIQUE INDEX audit_by_sequence ON audit (refused, sequence);

-- Tables that have changed since maintenance last looked.
CREATE TABLE changed_tables (
  entry TEXT PRIMARY KEY
) WITHOUT ROWID;

CREATE TABLE maintenance_settings (
  resource TEXT PRIMARY KEY,  -- A bucket or table.
  settings TEXT NOT NULL  -- A JSON object.
) WITHOUT ROWID;

CREATE TABLE maintenance_jobs (
  entry TEXT NOT NULL,
  job TEXT NOT NULL,  -- compaction, expiry, sweep
  due_ms BIGINT,  -- NULL while there is nothing to do.
  not_before_ms BIGINT NOT NULL,
  running BIGINT NOT NULL,
  failures BIGINT NOT NULL,  -- In a row.
  last_run TEXT NOT NULL,  -- A JSON object, or empty.
  PRIMARY KEY (entry, job)
) WITHOUT ROWID;
CREATE INDEX maintenance_jobs_due ON maintenance_jobs (due_ms) WHERE due_ms IS NOT NULL;
CREATE INDEX maintenance_jobs_running ON maintenance_jobs (entry) WHERE running = 1;

CREATE TABLE maintenance_runs (
  id TEXT PRIMARY KEY,
  entry TEXT NOT NULL,
  ended_ms BIGINT NOT NULL,
  run TEXT NOT NULL  -- A JSON object.
);
CREATE INDEX maintenance_runs_by_entry ON maintenance_runs (entry, ended_ms);
