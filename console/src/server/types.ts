// What docs/openapi.yaml describes.

export type Kind = "bucket" | "namespace" | "table" | "view";
export type Privilege =
  "describe" | "select" | "update" | "alter" | "drop" | "create-namespace" | "create-table" | "create-view" | "grant";
export type JobKind = "compaction" | "expiry" | "sweep" | "reclaim";

export interface Key {
  accessKeyId: string;
  secretAccessKey: string;
  fromLink?: boolean;
}
export interface Identity {
  user: string;
  admin: boolean;
  accessKeyId: string;
}
export interface KeyInfo {
  accessKeyId: string;
  createdAt: string;
  expiresAt: string | null;
  lastUsedAt: string | null;
  fromLink: boolean;
}
export interface User {
  name: string;
  createdAt: string;
  disabled: boolean;
  roles: string[];
}
export interface Role {
  name: string;
  createdAt: string;
  members: string[];
}
export interface Grant {
  to: string;
  toKind: "user" | "role";
  on: string;
  kind: Kind;
  id: string;
  state: string;
  privileges: Privilege[];
}
export interface AuditEntry {
  id: number;
  time: string;
  refused: boolean;
  who: string;
  address: string;
  action: string;
  subject: string;
  detail: string;
}

export interface Listed {
  name: string;
  parts: string[];
  changedMs: number;
}
export interface Listing {
  items: Listed[];
  more: boolean;
  nextPageToken?: string;
}
export interface Resource {
  name: string;
  parts: string[];
  kind: Kind;
  id: string;
  privileges: Privilege[];
}
export interface Trashed {
  id: string;
  name: string;
  kind: Kind;
  state: string;
  bytes: number;
  removedAt: string;
  expiresAt?: string;
  mayFree: boolean;
  mayRestore: boolean;
}

export interface Column {
  name: string;
  type: string;
  required: boolean;
  comment?: string;
}
export interface TableDescription {
  location: string;
  metadataLocation: string;
  createdAt: string;
  modifiedAt: string;
  formatVersion: number;
  columns: Column[];
  partitionedBy: string[];
  sortedBy: string[];
  properties: Record<string, string>;
  snapshots: number;
  records?: number;
  dataFiles?: number;
  deleteFiles?: number;
  bytes?: number;
}
export interface ViewDescription {
  columns: Column[];
  sql: Record<string, string>;
  properties: Record<string, string>;
}
export interface Rows {
  columns: Column[];
  rows: (string | null)[][];
  notes: string[];
}
export interface Snapshot {
  id: string;
  parentId?: string;
  time: string;
  current: boolean;
  onMain: boolean;
  summary: Record<string, string>;
}
export interface Ref {
  name: string;
  kind: "branch" | "tag";
  snapshotId: string;
}
export interface History {
  snapshots: Snapshot[];
  total: number;
  refs: Ref[];
}
export interface DataFile {
  path: string;
  content: string;
  partition: string;
  records: number;
  bytes: number;
}
export interface SizeClass {
  belowBytes?: number;
  files: number;
  bytes: number;
}
export interface Space {
  liveBytes: number;
  historyBytes: number;
  waitingBytes: number;
  fileSizes: SizeClass[];
}

export interface Run {
  id: string;
  job: JobKind;
  requestedBy: string;
  state: "queued" | "running" | "succeeded" | "failed";
  dryRun: boolean;
  startedMs: number;
  endedMs: number;
  step: string;
  done: number;
  total: number;
  summary: string;
  notes: string[];
}
export interface TableMaintenance {
  compaction: boolean;
  targetFileBytes: number;
  strategy: string;
  expiry: boolean;
  minSnapshots: number;
  maxSnapshotAgeMs: number;
  jobs: { job: JobKind; enabled: boolean; lastRun?: Run; dueMs?: number }[];
  current: Run[];
  history: Run[];
}
export interface BucketMaintenance {
  sweep: boolean;
  unreferencedMs: number;
  nonCurrentMs: number;
}
export interface Concern {
  table: string;
  job: JobKind;
  failing: boolean;
  reason: string;
}
export interface Status {
  version: string;
  diskBytes?: number;
  diskFreeBytes?: number;
  diskIsLow: boolean;
  running: (Run & { table: string })[];
  attention: Concern[];
}
