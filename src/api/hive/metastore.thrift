// The part of the Hive Metastore's interface that Iceberg's catalogs use. Only the numbers, the types and the names of
// the calls go over the wire; a field that is left out here is skipped.
namespace cpp nilas.api.hive.wire

struct Database {
  1: string name
  2: optional string description
  3: string location
  4: map<string, string> parameters
  6: optional string owner
  7: optional i32 owner_type
}

struct Column {
  1: string name
  2: string type
}

struct Serializer {
  2: string library
  3: map<string, string> parameters
}

struct Storage {
  1: list<Column> columns
  2: string location
  3: string input_format
  4: string output_format
  7: Serializer serializer
  10: map<string, string> parameters
}

struct Table {
  1: string name
  2: string database
  3: string owner
  4: i32 created_seconds
  7: Storage storage
  8: list<Column> partition_keys
  9: map<string, string> parameters
  12: string type
}

struct TableRequest { 1: string database, 2: string name }
struct TableReply { 1: Table table }
struct TablesRequest { 1: string database, 2: list<string> names }
struct TablesReply { 1: list<Table> tables }

struct LockPart { 3: string database, 4: string table }
struct LockRequest { 1: list<LockPart> parts, 3: string user, 4: string host, 5: string agent }
struct LockId { 1: i64 id }
struct LockReply { 1: i64 id, 2: i32 state }
struct LocksRequest { 1: string database, 2: string table }
struct ShownLock {
  1: i64 id
  2: string database
  3: string table
  5: i32 state
  6: i32 type
  8: i64 last_heartbeat
  10: string user
  11: string host
  13: string agent
}
struct LocksReply { 1: list<ShownLock> locks }

exception Failure { 1: string message }
exception AlreadyExists { 1: string message }
exception NoSuchObject { 1: string message }
exception InvalidObject { 1: string message }
exception InvalidOperation { 1: string message }

service Metastore {
  list<string> set_ugi(1: string user, 2: list<string> groups)

  void create_database(1: Database database) throws (1: AlreadyExists a, 2: InvalidObject b, 3: Failure c)
  Database get_database(1: string name) throws (1: NoSuchObject a, 2: Failure b)
  list<string> get_all_databases() throws (1: Failure a)
  list<string> get_databases(1: string pattern) throws (1: Failure a)
  void alter_database(1: string name, 2: Database database) throws (1: Failure a, 2: NoSuchObject b)
  void drop_database(1: string name, 3: bool cascade) throws (1: NoSuchObject a, 2: InvalidOperation b, 3: Failure c)

  Table get_table(1: string database, 2: string name) throws (1: Failure a, 2: NoSuchObject b)
  TableReply get_table_req(1: TableRequest request) throws (1: Failure a, 2: NoSuchObject b)
  list<Table> get_table_objects_by_name(1: string database, 2: list<string> names)
  TablesReply get_table_objects_by_name_req(1: TablesRequest request) throws (1: Failure a, 3: NoSuchObject b)
  list<string> get_all_tables(1: string database) throws (1: Failure a)
  list<string> get_tables(1: string database, 2: string pattern) throws (1: Failure a)
  list<string> get_tables_by_type(1: string database, 2: string pattern, 3: string type) throws (1: Failure a)
  list<string> get_table_names_by_filter(1: string database, 2: string filter)
      throws (1: Failure a, 2: InvalidOperation b, 3: NoSuchObject c)

  void create_table(1: Table table) throws (1: AlreadyExists a, 2: InvalidObject b, 3: Failure c, 4: NoSuchObject d)
  void create_table_with_environment_context(1: Table table)
      throws (1: AlreadyExists a, 2: InvalidObject b, 3: Failure c, 4: NoSuchObject d)
  void alter_table(1: string database, 2: string name, 3: Table table) throws (1: InvalidOperation a, 2: Failure b)
  void alter_table_with_environment_context(1: string database, 2: string name, 3: Table table)
      throws (1: InvalidOperation a, 2: Failure b)
  void drop_table(1: string database, 2: string name) throws (1: NoSuchObject a, 2: Failure b)
  void drop_table_with_environment_context(1: string database, 2: string name) throws (1: NoSuchObject a, 2: Failure b)

  LockReply lock(1: LockRequest request)
  LockReply check_lock(1: LockId lock) throws (3: NoSuchObject a)
  void heartbeat(1: LockId lock) throws (1: NoSuchObject a)
  void unlock(1: LockId lock) throws (1: NoSuchObject a)
  LocksReply show_locks(1: LocksRequest request)

  oneway void shutdown()
}
