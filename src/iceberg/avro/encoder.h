#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace nilas::iceberg::avro {

/// Appends Avro's binary encoding to a string. An optional value is a union whose first branch is null.
class Encoder {
 public:
  explicit Encoder(std::string& out) : out_(&out) {}

  void integer(std::int64_t value) {
    std::uint64_t zigzag = (static_cast<std::uint64_t>(value) << 1U) ^ (value < 0 ? ~std::uint64_t{0} : 0);
    for (; zigzag >= 0x80; zigzag >>= 7U) out_->push_back(static_cast<char>(zigzag | 0x80U));
    out_->push_back(static_cast<char>(zigzag));
  }

  void boolean(bool value) { out_->push_back(value ? 1 : 0); }
  void raw(std::string_view value) { out_->append(value); }

  void bytes(std::string_view value) {
    integer(static_cast<std::int64_t>(value.size()));
    raw(value);
  }

  /// Writes an optional value's branch, and returns whether the value must follow.
  bool present(bool is_present) {
    integer(is_present ? 1 : 0);
    return is_present;
  }

  void optional_integer(std::optional<std::int64_t> value) {
    if (present(value.has_value()) && value) integer(*value);
  }

  void optional_bytes(const std::optional<std::string>& value) {
    if (present(value.has_value()) && value) bytes(*value);
  }

  /// An array or a map, whose items `write(item)` encodes.
  template <typename Items, typename Write>
  void items(const Items& all, Write write) {
    if (!all.empty()) integer(static_cast<std::int64_t>(all.size()));
    for (const auto& item : all) write(item);
    integer(0);
  }

 private:
  std::string* out_;
};

}  // namespace nilas::iceberg::avro
