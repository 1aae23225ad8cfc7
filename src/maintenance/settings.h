#pragma once

#include "catalog/entry.h"

namespace nilas::maintenance {

enum class Strategy : std::uint8_t {
  /// Sorts if the table has a sort order, else bin-packs.
  automatic,
  binpack,
  sort,
  z_order,
};

/// As the S3 Tables API spells them: auto, binpack, sort and z-order.
std::string_view name_of(Strategy strategy);
/// Throws `invalid`.
Strategy parse_strategy(std::string_view name);

/// A table's own properties, such as `write.target-file-size-bytes` and `history.expire.*`, come before these.
struct TableSettings {
  bool compaction = true;
  std::int64_t target_file_bytes = 512 * limits::mib;
  Strategy strategy = Strategy::automatic;

  bool expiry = true;
  std::int64_t min_snapshots = 1;
  std::int64_t max_snapshot_age_ms = 120 * hour_ms;
};

struct BucketSettings {
  bool sweep = true;
  /// How old a file that nothing refers to must be before it is marked. A slow writer has this long to commit it.
  std::int64_t unreferenced_ms = 3 * day_ms;
  /// How long a marked file stays readable before it is freed.
  std::int64_t non_current_ms = day_ms;
};

TableSettings table_settings(catalog::Catalog& catalog, const catalog::Entry& table);
TableSettings table_settings(sql::Session& session, const catalog::Entry& table);
BucketSettings bucket_settings(sql::Session& session, std::string_view bucket);
BucketSettings bucket_settings(catalog::Catalog& catalog, std::string_view bucket);

/// Each changes the settings as they are at that moment, and has the jobs that they govern look again.
/// Throws `invalid` for a value out of range.
TableSettings change_settings(catalog::Catalog& catalog, const access::Origin& origin, const catalog::Entry& table,
                              const std::function<void(TableSettings&)>& change);
BucketSettings change_settings(catalog::Catalog& catalog, const access::Origin& origin, const catalog::Bucket& bucket,
                               const std::function<void(BucketSettings&)>& change);

/// A step of the transaction that brings in a table with a history, which its owner may not expect to lose.
void switch_off_expiry(sql::Session& session, std::string_view table_id);

}  // namespace nilas::maintenance
