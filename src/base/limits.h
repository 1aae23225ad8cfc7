#pragma once

#include <cstddef>
#include <cstdint>

/// Every bound on what a client can ask of the server. docs/limits.md lists them for users.
namespace nilas::limits {

inline constexpr std::int64_t kib = 1024;
inline constexpr std::int64_t mib = 1024 * kib;
inline constexpr std::int64_t gib = 1024 * mib;

// Connections and requests.
inline constexpr std::size_t connections = 8192;
inline constexpr std::size_t header_bytes = 64 * kib;
inline constexpr std::int64_t header_seconds = 30;
inline constexpr std::int64_t idle_seconds = 120;
/// A body gets `idle_seconds` for each so many bytes.
inline constexpr std::size_t body_progress_bytes = 16 * kib;
inline constexpr std::int64_t drain_seconds = 20;
inline constexpr std::size_t json_body_bytes = 64 * mib;
/// Of all the JSON bodies that are in memory at once, but for small ones.
inline constexpr std::size_t held_body_bytes = 256 * mib;
inline constexpr std::size_t xml_body_bytes = 8 * mib;
inline constexpr std::int64_t clock_skew_seconds = 900;
inline constexpr std::int64_t presigned_seconds = 604'800;

// Objects.
inline constexpr std::size_t key_bytes = 1024;
inline constexpr std::int64_t put_bytes = 5 * gib;
inline constexpr std::int64_t object_bytes = 1024 * gib;
inline constexpr std::int64_t min_part_bytes = 5 * mib;
inline constexpr std::int64_t parts = 10'000;
inline constexpr std::size_t keys_per_delete = 1000;
inline constexpr std::size_t object_header_bytes = 8 * kib;
/// Or a twentieth of a smaller disk.
inline constexpr std::int64_t kept_free_bytes = 256 * mib;
inline constexpr std::int64_t listed_keys = 1000;
inline constexpr std::size_t location_bytes = 512;

// The Hive Metastore.
inline constexpr std::size_t hive_connections = 1024;
inline constexpr std::int32_t hive_message_bytes = 16 * mib;
inline constexpr std::int32_t hive_list_items = 100'000;
inline constexpr std::int64_t hive_locks = 10'000;
inline constexpr std::int64_t hive_lock_seconds = 60;

// The catalog.
inline constexpr std::size_t name_bytes = 1024;
inline constexpr std::size_t namespace_levels = 16;
inline constexpr std::size_t properties_bytes = mib;
inline constexpr std::size_t tables_per_transaction = 100;
inline constexpr std::int64_t commit_wait_seconds = 20;
inline constexpr std::size_t tags = 50;
inline constexpr std::int64_t control_page_items = 1000;
inline constexpr std::int64_t run_wait_seconds = 10;
inline constexpr std::size_t maintenance_runs = 256;
inline constexpr std::int64_t preview_rows = 1000;
inline constexpr std::size_t preview_value_bytes = kib;
inline constexpr std::int64_t listed_files = 100'000;
inline constexpr std::size_t metadata_bytes = 256 * mib;
inline constexpr std::size_t manifest_file_bytes = 256 * mib;
inline constexpr std::size_t remembered_entries = 10'000;
inline constexpr std::size_t metadata_cache_bytes = 96 * mib;

// Access.
inline constexpr std::int64_t keys_per_user = 32;
inline constexpr std::int64_t link_seconds = 604'800;
inline constexpr std::int64_t audit_entries_per_kind = 500'000;
inline constexpr std::size_t audit_field_bytes = 512;

// Table metadata.
inline constexpr std::size_t json_depth = 256;
/// Within one schema, snapshot or other part, wherever in a document it lies.
inline constexpr std::size_t metadata_part_depth = 200;
/// The longest key and string that the JSON parser of Iceberg's Java library reads.
inline constexpr std::size_t metadata_key_bytes = 50'000;
inline constexpr std::size_t metadata_string_bytes = 20'000'000;
/// The dotted names of all the fields of one schema.
inline constexpr std::size_t schema_name_bytes = 32 * mib;
inline constexpr std::size_t partition_fields = 1000;
/// Schemas, partition specs, sort orders or view versions, each counted apart.
inline constexpr std::size_t definitions_per_table = 10'000;
/// Java expires snapshots with one update for each.
inline constexpr std::size_t updates_per_commit = 250'000;

// Manifests and scans.
inline constexpr std::size_t avro_schema_bytes = 1 * mib;
inline constexpr std::size_t avro_depth = 16;
inline constexpr std::size_t avro_array_items = 1'000'000;
/// These two count bytes after decompression.
inline constexpr std::size_t avro_block_bytes = 128 * mib;
inline constexpr std::size_t avro_file_bytes = 1 * gib;
/// The memory that one decoded manifest list, one decoded manifest, or the delete files of one scan may take.
inline constexpr std::size_t decoded_manifest_bytes = 256 * mib;
inline constexpr std::size_t scan_filter_bytes = 8 * mib;
inline constexpr std::size_t scan_filter_predicates = 10'000;
inline constexpr std::size_t plan_id_bytes = 2 * kib;
/// A reply ends with the task that takes it past this size.
inline constexpr std::size_t scan_page_bytes = 4 * mib;
inline constexpr std::size_t plan_tasks_per_page = 32;
inline constexpr std::size_t manifest_cache_bytes = 64 * mib;
inline constexpr std::size_t manifest_list_cache_bytes = 8 * mib;
inline constexpr std::size_t sent_manifest_cache_bytes = 32 * mib;
inline constexpr std::size_t delete_cache_bytes = 16 * mib;

}  // namespace nilas::limits
