#pragma once

#include <array>
#include <cstdint>
#include <initializer_list>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace nilas::access {

/// A privilege on a bucket or namespace holds for everything in it, now and later. Each implies `describe`.
enum class Privilege : std::uint8_t {
  describe,
  select,
  update,
  alter,
  drop,
  create_namespace,
  create_table,
  create_view,
  grant,
};

class Privileges {
 public:
  constexpr Privileges() = default;
  constexpr Privileges(std::initializer_list<Privilege> privileges) {
    for (const Privilege privilege : privileges) bits_ |= 1U << std::to_underlying(privilege);
  }

  [[nodiscard]] constexpr bool empty() const { return bits_ == 0; }
  [[nodiscard]] constexpr bool has(Privilege privilege) const { return !(*this & Privileges{privilege}).empty(); }
  [[nodiscard]] constexpr Privileges without(Privileges other) const { return from_bits(bits_ & ~other.bits_); }
  constexpr Privileges operator|(Privileges other) const { return from_bits(bits_ | other.bits_); }
  constexpr Privileges operator&(Privileges other) const { return from_bits(bits_ & other.bits_); }
  bool operator==(const Privileges&) const = default;
  [[nodiscard]] std::vector<Privilege> list() const;
  [[nodiscard]] std::vector<std::string> names() const;

 private:
  static constexpr Privileges from_bits(std::uint32_t bits) {
    Privileges privileges;
    privileges.bits_ = bits;
    return privileges;
  }

  std::uint32_t bits_ = 0;
};

inline constexpr Privileges reader{Privilege::describe, Privilege::select};
/// What `editor` comes to on a table or view.
inline constexpr Privileges entry_editor = reader | Privileges{Privilege::update, Privilege::alter, Privilege::drop};
inline constexpr Privileges editor =
    entry_editor | Privileges{Privilege::create_namespace, Privilege::create_table, Privilege::create_view};
inline constexpr Privileges all_privileges = editor | Privileges{Privilege::grant};

std::string_view name_of(Privilege privilege);
/// A privilege or a preset, by name, in any case. Throws `invalid`, listing the names.
Privileges parse_privileges(std::string_view name);

}  // namespace nilas::access
