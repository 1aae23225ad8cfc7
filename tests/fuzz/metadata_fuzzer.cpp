#include <random>

#include "fuzzer.h"
#include "iceberg/requirement.h"
#include "iceberg/scan/bind_filter.h"
#include "iceberg/table_definition.h"
#include "iceberg/update.h"
#include "iceberg/view_definition.h"

namespace nilas::fuzz {
namespace {

using namespace iceberg;

constexpr std::int64_t now = 2'000'000;
constexpr const char* uuid = "5b1f0c3e-8a47-4d29-9c61-0e2f7a3b4d58";

constexpr const char* table_request = R"json({
  "schema": {"type": "struct", "identifier-field-ids": [1], "fields": [
    {"id": 1, "name": "id", "required": true, "type": "long"},
    {"id": 2, "name": "seen", "required": false, "type": "timestamptz"},
    {"id": 3, "name": "depth", "required": false, "type": "decimal(9, 2)", "doc": "m"},
    {"id": 4, "name": "tags", "required": false, "type": {"type": "map", "key-id": 5, "key": "string", "value-id": 6,
     "value-required": false, "value": {"type": "list", "element-id": 7, "element": "fixed[4]", "element-required": true}}}]},
  "partition-spec": {"fields": [{"source-id": 2, "name": "day", "transform": "day"}]},
  "write-order": {"order-id": 1, "fields": [
    {"source-id": 1, "transform": "bucket[4]", "direction": "asc", "null-order": "nulls-first"}]},
  "properties": {"format-version": "3", "commit.retry.num-retries": "3"},
  "requirements": [{"type": "assert-ref-snapshot-id", "ref": "main", "snapshot-id": null},
                   {"type": "assert-current-schema-id", "current-schema-id": 0}],
  "updates": [
    {"action": "add-snapshot", "snapshot": {"snapshot-id": 1, "sequence-number": 1, "timestamp-ms": 2000000,
     "first-row-id": 0, "added-rows": 5, "manifest-list": "l.avro", "summary": {"operation": "append"}}},
    {"action": "set-snapshot-ref", "ref-name": "main", "type": "branch", "snapshot-id": 1, "max-ref-age-ms": 9},
    {"action": "add-spec", "spec": {"fields": [{"source-id": 1, "field-id": 1001, "name": "t", "transform": "truncate[9]"}]}},
    {"action": "set-default-spec", "spec-id": -1}, {"action": "remove-partition-specs", "spec-ids": [0]},
    {"action": "add-schema", "schema": {"type": "struct", "fields": [{"id": 1, "name": "id", "required": true, "type": "long"},
     {"id": 8, "name": "day", "required": false, "type": "date", "initial-default": "2027-01-02", "write-default": "2027-01-03"}]}},
    {"action": "set-statistics", "statistics": {"snapshot-id": 1, "statistics-path": "s", "file-size-in-bytes": 9,
     "file-footer-size-in-bytes": 4, "blob-metadata": []}},
    {"action": "remove-snapshots", "snapshot-ids": [4]}, {"action": "remove-properties", "removals": ["a"]}],
  "filter": {"type": "and", "left": {"type": "in", "term": "depth", "values": ["1.5", 2]}, "right": {"type": "not", "child":
    {"type": "lt", "term": {"type": "transform", "transform": "hour", "term": "seen"}, "value": 5}}}})json";

constexpr const char* view_request = R"json({
  "schema": {"type": "struct", "fields": [{"id": 1, "name": "id", "required": true, "type": "int"}]},
  "view-version": {"version-id": 1, "timestamp-ms": 5, "schema-id": 0, "summary": {}, "default-namespace": ["a"],
                   "representations": [{"type": "sql", "sql": "SELECT 1", "dialect": "spark"}]},
  "updates": [{"action": "add-view-version", "view-version": {"version-id": 2, "timestamp-ms": 6, "schema-id": 0,
     "summary": {}, "default-namespace": [], "representations": [{"type": "sql", "sql": "SELECT 2", "dialect": "spark"}]}},
    {"action": "set-current-view-version", "view-version-id": -1},
    {"action": "set-properties", "updates": {"version.history.num-entries": "1"}}]})json";

/// What was accepted is stored, so it must read back.
template <typename Metadata, typename Parse>
void check_reads_back(const std::optional<Metadata>& metadata, const Parse& parse) {
  if (metadata) parse(parse_json(serialize(*metadata), "the metadata"));
}

template <typename Metadata>
std::optional<Metadata> attempt(const std::function<std::optional<Metadata>()>& make) {
  std::optional<Metadata> made;
  accepted([&] { made = make(); });
  return made;
}

const json::array& list_in(const json::value& input, std::string_view key) {
  return JsonFields(input, "the input").elements(key);
}

std::optional<TableMetadata> table_after(const json::value& input) {
  const auto table = attempt<TableMetadata>([&] { return parse_table_metadata(input); }).or_else([&] {
    return attempt<TableMetadata>([&] { return new_table(parse_table_definition(input), uuid, "s3://lake/t", 1); });
  });
  check_reads_back(table, parse_table_metadata);
  if (!table) return std::nullopt;
  accepted([&] { bind_filter(JsonFields(input, "the input").at("filter"), {&table->current_schema()}); });
  accepted([&] { check(parse_table_requirements(list_in(input, "requirements")), &*table); });
  const auto next = attempt<TableMetadata>([&] {
    auto changed = iceberg::apply(&*table, parse_table_updates(list_in(input, "updates")), now);
    if (changed) supersede(*changed, "0.json", table->last_updated_ms);
    return changed;
  });
  check_reads_back(next, parse_table_metadata);
  return next ? next : table;
}

std::optional<ViewMetadata> view_after(const json::value& input) {
  const auto view = attempt<ViewMetadata>([&] { return parse_view_metadata(input); }).or_else([&] {
    return attempt<ViewMetadata>([&] { return new_view(parse_view_definition(input), uuid, "s3://lake/v", 1); });
  });
  check_reads_back(view, parse_view_metadata);
  if (!view) return std::nullopt;
  const auto next =
      attempt<ViewMetadata>([&] { return iceberg::apply(*view, parse_view_updates(list_in(input, "updates")), now); });
  check_reads_back(next, parse_view_metadata);
  return next ? next : view;
}

void collect_nodes(json::value& value, std::vector<json::value*>& nodes) {
  nodes.push_back(&value);
  if (json::array* array = value.if_array()) {
    for (json::value& item : *array) collect_nodes(item, nodes);
  } else if (json::object* object = value.if_object()) {
    for (auto& field : *object) collect_nodes(field.value(), nodes);
  }
}

/// Changing bytes seldom leaves JSON, so this swaps, repeats and replaces whole values.
void mutate(json::value& document, std::mt19937& random) {
  static const json::array odd{nullptr,   0,         -1,         1,        2,        INT32_MAX,    INT32_MIN,
                               INT64_MAX, INT64_MIN, 1e300,      "",       true,     "void",       "variant",
                               "unknown", "uuid",    "binary",   "float",  "time",   "geometry",   "timestamp_ns",
                               "tag",     "year",    "identity", "is-nan", "not-in", "starts-with"};
  std::vector<json::value*> nodes;
  collect_nodes(document, nodes);
  json::value& target = *nodes[random() % nodes.size()];
  json::value other = random() % 2 == 0 ? odd[random() % odd.size()] : *nodes[random() % nodes.size()];
  if (json::array* array = target.if_array(); array != nullptr && !array->empty()) {
    if (random() % 2 == 0) other = (*array)[random() % array->size()];
    array->insert(array->begin() + (random() % array->size()), std::move(other));
  } else {
    target = std::move(other);
  }
}

}  // namespace

/// Requests that create a table or view and change it, and the same changes to stored metadata of each version.
std::vector<std::string> seeds() {
  std::vector<std::string> inputs;
  const auto add = [&](const json::value& request, const std::string& stored) {
    json::object both = parse_json(stored, "a seed").as_object();
    both["updates"] = request.at("updates");
    inputs.insert(inputs.end(), {to_text(request), to_text(both)});
  };
  for (const char* version : {"1", "2", "3"}) {
    json::value request = parse_json(table_request, "a seed");
    request.at("properties").at("format-version") = version;
    add(request, serialize(table_after(request).value()));
  }
  const json::value request = parse_json(view_request, "a seed");
  add(request, serialize(view_after(request).value()));
  return inputs;
}

bool exercise(std::string_view input) {
  json::value value;
  return accepted([&] { value = parse_json(input, "the input"); }) && (table_after(value) || view_after(value));
}

}  // namespace nilas::fuzz

extern "C" std::size_t LLVMFuzzerMutate(char* bytes, std::size_t size, std::size_t most);

extern "C" std::size_t LLVMFuzzerCustomMutator(char* bytes, std::size_t size, std::size_t most, unsigned seed) {
  using namespace nilas;
  std::mt19937 random(seed);
  json::value document;
  if (random() % 3 == 0 || !fuzz::accepted([&] { document = parse_json({bytes, size}, "the input"); })) {
    return LLVMFuzzerMutate(bytes, size, most);
  }
  fuzz::mutate(document, random);
  return to_text(document).copy(bytes, most);
}
