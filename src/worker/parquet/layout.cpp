#include "worker/parquet/layout.h"

#include <charconv>
#include <cmath>
#include <limits>
#include <set>

#include "base/limits.h"
#include "base/text.h"
#include "iceberg/properties.h"
#include "iceberg/values/apply_transform.h"

namespace nilas::worker {
namespace {

using iceberg::Field;

constexpr MetricsMode usual_metrics{true, 16};
constexpr MetricsMode full_metrics{true, std::numeric_limits<std::size_t>::max()};
constexpr std::int64_t usual_columns_with_metrics = 100;
constexpr double usual_false_positives = 0.01;

std::optional<std::string> setting(const StringMap& properties, const std::string& name) {
  const auto found = properties.find(name);
  return found == properties.end() ? std::nullopt : std::optional(to_lower(trim(found->second)));
}

std::optional<std::int64_t> as_integer(const std::string& text) {
  return parse_integer(text);
}

std::optional<std::int64_t> as_size(const std::string& text) {
  const std::optional<std::int64_t> size = parse_integer(text);
  return size > 0 && size <= std::numeric_limits<std::int32_t>::max() ? size : std::nullopt;
}

std::optional<double> as_fraction(const std::string& text) {
  double number = 0;
  std::from_chars(text.data(), text.data() + text.size(), number);
  return number > 0 && number < 1 ? std::optional(number) : std::nullopt;
}

bool is_true(const std::string& text) {
  return text == "true";
}

std::optional<MetricsMode> as_metrics_mode(const std::string& text) {
  constexpr std::string_view truncate = "truncate(";
  if (text == "none") return MetricsMode();
  if (text == "counts") return MetricsMode{.counts = true};
  if (text == "full") return full_metrics;
  if (!text.starts_with(truncate) || !text.ends_with(')')) return std::nullopt;
  return as_size(text.substr(truncate.size(), text.size() - truncate.size() - 1)).transform([](std::int64_t length) {
    return MetricsMode{true, static_cast<std::size_t>(length)};
  });
}

/// A struct's own columns come before those that are nested in it.
void first_columns(const std::vector<Field>& fields, std::int64_t most, std::set<std::int32_t>& ids) {
  for (const Field& field : fields) {
    if (!field.type.is_nested() && std::ssize(ids) < most) ids.insert(field.id);
  }
  for (const Field& field : fields) first_columns(field.type.fields, most, ids);
}

class MetricsModes {
 public:
  explicit MetricsModes(const iceberg::TableMetadata& table)
      : table_(table), default_(setting(table.properties, "write.metadata.metrics.default").and_then(as_metrics_mode)) {
    const std::int64_t most = iceberg::integer_property(
        table.properties, "write.metadata.metrics.max-inferred-column-defaults", usual_columns_with_metrics);
    first_columns(table.current_schema().fields(), most < 0 ? usual_columns_with_metrics : most, first_);
  }

  [[nodiscard]] MetricsMode of(std::int32_t id, const std::string& name) const {
    MetricsMode mode = default_.value_or(first_.contains(id) ? usual_metrics : MetricsMode());
    const bool is_sorted = std::ranges::any_of(
        table_.default_sort_order().fields,
        [&](const iceberg::SortField& field) { return field.source_id == id && preserves_order(field.transform); });
    if (is_sorted && mode.bound_length == 0) mode = usual_metrics;
    return setting(table_.properties, "write.metadata.metrics.column." + name).and_then(as_metrics_mode).value_or(mode);
  }

 private:
  const iceberg::TableMetadata& table_;
  std::optional<MetricsMode> default_;
  std::set<std::int32_t> first_;
};

std::optional<BloomFilter> bloom_filter_of(const StringMap& properties, const std::string& column) {
  const std::string prefix = "write.parquet.bloom-filter-";
  if (setting(properties, prefix + "enabled.column." + column) != "true") return std::nullopt;
  const double false_positives =
      setting(properties, prefix + "fpp.column." + column).and_then(as_fraction).value_or(usual_false_positives);
  // A filter's size is a power of two, and it sets 8 bits for each value.
  const std::uint64_t most_bytes = setting(properties, prefix + "max-bytes").and_then(as_size).value_or(limits::mib);
  const auto capacity = static_cast<std::int64_t>(static_cast<double>(std::bit_floor(most_bytes)) *
                                                  -std::log(1 - std::pow(false_positives, 1.0 / 8)));
  const std::int64_t wanted = setting(properties, prefix + "ndv.column." + column).and_then(as_size).value_or(capacity);
  return BloomFilter{std::min(wanted, capacity), false_positives};
}

ColumnSettings data_column(const iceberg::TableMetadata& table, const MetricsModes& modes, const Leaf& leaf) {
  const std::int32_t id = leaf.field().id;
  // Neither a lineage column, whose nulls stand for inherited values, nor a part of a variant has metrics.
  if (table.current_schema().find(id) == nullptr) return {};
  const std::string name = table.current_schema().name_of(id);
  const StringMap& properties = table.properties;
  return {
      .metrics = leaf.shape.max_rep == 0 ? modes.of(id, name) : MetricsMode(),
      .statistics = setting(properties, "write.parquet.stats-enabled.column." + name).transform(is_true).value_or(true),
      .dictionary = setting(properties, "write.parquet.dict-encoding-enabled.column." + name).transform(is_true),
      .bloom_filter = leaf.physical == Physical::boolean ? std::nullopt : bloom_filter_of(properties, name),
  };
}

std::vector<Field> fields_of(const iceberg::TableMetadata& table, iceberg::FileContent content) {
  if (content != iceberg::FileContent::data) return position_delete_fields();
  std::vector<Field> fields = table.current_schema().fields();
  if (table.format_version >= 3) fields.append_range(lineage_fields());
  return fields;
}

}  // namespace

Layout::Layout(const iceberg::TableMetadata& table, iceberg::FileContent file_content)
    : content(file_content), fields(fields_of(table, content)), leaves(leaves_of(fields)) {
  const bool is_data = content == iceberg::FileContent::data;
  const MetricsModes modes(table);
  for (const Leaf& leaf : leaves) {
    columns.push_back(is_data ? data_column(table, modes, leaf) : ColumnSettings{.metrics = full_metrics});
  }

  const auto property = [&](const std::string& name) {
    const auto own = is_data ? std::nullopt : setting(table.properties, "write.delete.parquet." + name);
    return own ? own : setting(table.properties, "write.parquet." + name);
  };
  codec = property("compression-codec").value_or("zstd");
  compression_level = property("compression-level").and_then(as_integer).transform([](std::int64_t level) {
    return static_cast<int>(std::clamp<std::int64_t>(level, -1000, 1000));
  });
  row_group_bytes = property("row-group-size-bytes").and_then(as_size);
  page_bytes = property("page-size-bytes").and_then(as_size).value_or(limits::mib);
  page_rows = property("page-row-limit").and_then(as_size).value_or(20'000);
  dictionary_bytes = property("dict-size-bytes").and_then(as_size).value_or(2 * limits::mib);
  version_2_pages = property("page-version") == "v2";
}

}  // namespace nilas::worker
