#include "maintenance/worker/protocol.h"

#include <cstring>
#include <tuple>
#include <utility>

#include "base/error.h"

namespace nilas::maintenance::protocol {
namespace {

template <typename T, typename... Options>
concept one_of = (std::same_as<std::remove_const_t<T>, Options> || ...);

// The members that travel.
// clang-format off
auto members(one_of<storage::ObjectKey> auto& x) { return std::tie(x.folder, x.path); }
auto members(one_of<storage::Content> auto& x) { return std::tie(x.size, x.block_crcs); }
auto members(one_of<storage::ByteRange> auto& x) { return std::tie(x.offset, x.length); }
auto members(one_of<StoredFile> auto& x) { return std::tie(x.uri, x.key, x.content); }
auto members(one_of<iceberg::Relocation> auto& x) { return std::tie(x.from, x.to); }
auto members(one_of<remote::Key> auto& x) { return std::tie(x.id, x.secret, x.session_token, x.region); }
auto members(one_of<remote::S3Settings> auto& x) { return std::tie(x.endpoint, x.key, x.trust.ca_bundle); }
auto members(one_of<storage::S3Place> auto& x) { return std::tie(x.service, x.bucket, x.prefix); }
auto members(one_of<Output> auto& x) { return std::tie(x.uri, x.rows); }
auto members(one_of<Opened, Closed> auto& x) { return std::tie(x.uri); }
auto members(one_of<Advanced> auto& x) { return std::tie(x.rows); }
auto members(one_of<Grew> auto& x) { return std::tie(x.name, x.bytes); }
auto members(one_of<Finished> auto& x) { return std::tie(x.file); }
auto members(one_of<Previewed> auto& x) { return std::tie(x.row); }
auto members(one_of<GroupEnded> auto& x) { return std::tie(x.left_alone, x.unfit_inputs); }
auto members(one_of<Failed> auto& x) { return std::tie(x.error_kind, x.message); }
// clang-format on

auto members(one_of<DataFile> auto& x) {
  return std::tie(x.stored, x.rows, x.sequence_number, x.first_row_id, x.nan_counts, x.deletes);
}
auto members(one_of<DeleteFile> auto& x) {
  return std::tie(x.stored, x.kind, x.rows, x.sequence_number, x.equality_ids, x.referenced_data_file, x.range);
}
auto members(one_of<Group> auto& x) {
  return std::tie(x.inputs, x.deletes, x.identities, x.position_map, x.outputs);
}
auto members(one_of<Request> auto& x) {
  return std::tie(x.task, x.storage_folder, x.storage_service, x.memory_bytes, x.target_file_bytes, x.rows, x.table,
                  x.groups, x.relocation);
}
auto members(one_of<iceberg::Metrics> auto& x) {
  return std::tie(x.column_sizes, x.value_counts, x.null_value_counts, x.nan_value_counts, x.lower_bounds,
                  x.upper_bounds);
}
auto members(one_of<iceberg::ContentFile> auto& x) {
  return std::tie(x.content, x.format, x.record_count, x.size_bytes, x.metrics, x.split_offsets, x.sort_order_id,
                  x.referenced_data_file, x.content_offset, x.content_size_bytes);
}

template <typename T>
void put(std::string& out, const T& value) {
  if constexpr (std::is_scalar_v<T>) {
    out.append(reinterpret_cast<const char*>(&value), sizeof(T));
  } else if constexpr (std::same_as<T, std::string>) {
    put(out, value.size());
    out += value;
  } else if constexpr (requires { value.has_value(); }) {
    put<std::uint8_t>(out, value.has_value());
    if (value) put(out, *value);
  } else if constexpr (requires { value.size(); }) {
    put(out, value.size());
    for (const auto& item : value) put(out, item);
  } else if constexpr (requires { std::tuple_size<T>::value; }) {
    std::apply([&](const auto&... each) { (put(out, each), ...); }, value);
  } else {
    put(out, members(value));
  }
}

[[noreturn]] void fail_garbled() {
  fail(ErrorKind::internal, "A message between the server and the worker is garbled");
}

std::string_view take(std::string_view& in, std::size_t count) {
  if (count > in.size()) fail_garbled();
  return std::exchange(in, in.substr(count)).substr(0, count);
}

template <typename T>
T number(std::string_view& in) {
  T value{};
  std::memcpy(&value, take(in, sizeof(T)).data(), sizeof(T));
  return value;
}

template <typename T>
void get(std::string_view& in, T& value) {
  if constexpr (std::is_scalar_v<T>) {
    value = number<T>(in);
  } else if constexpr (std::same_as<T, std::string>) {
    value = take(in, number<std::size_t>(in));
  } else if constexpr (requires { value.has_value(); }) {
    if (number<std::uint8_t>(in) != 0) get(in, value.emplace());
  } else if constexpr (requires { value.size(); }) {
    for (auto left = number<std::size_t>(in); left > 0; --left) get(in, value.emplace_back());
  } else if constexpr (requires { std::tuple_size<T>::value; }) {
    std::apply([&](auto&... each) { (get(in, each), ...); }, value);
  } else {
    auto all = members(value);
    get(in, all);
  }
}

template <std::size_t Index = 0>
Event get_event(std::string_view in, std::size_t index) {
  if constexpr (Index == std::variant_size_v<Event>) {
    fail_garbled();
  } else {
    if (index != Index) return get_event<Index + 1>(in, index);
    std::variant_alternative_t<Index, Event> event;
    get(in, event);
    return event;
  }
}

}  // namespace

std::string encode(const Request& request) {
  std::string bytes;
  put(bytes, request);
  return bytes;
}

Request decode_request(std::string_view bytes) {
  Request request;
  get(bytes, request);
  return request;
}

std::string encode(const Event& event) {
  std::string body;
  put(body, event.index());
  std::visit([&](const auto& held) { put(body, held); }, event);
  std::string frame;
  put(frame, body);
  return frame;
}

std::optional<Event> take_event(std::string_view& bytes) {
  if (bytes.size() < sizeof(std::size_t)) return std::nullopt;
  std::string_view rest = bytes;
  const auto size = number<std::size_t>(rest);
  if (rest.size() < size) return std::nullopt;
  std::string_view body = take(rest, size);
  bytes = rest;
  const auto index = number<std::size_t>(body);
  return get_event(body, index);
}

}  // namespace nilas::maintenance::protocol
