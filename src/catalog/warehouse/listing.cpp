#include "catalog/warehouse/listing.h"

#include <algorithm>

#include "base/error.h"
#include "catalog/entry_rows.h"
#include "catalog/visibility.h"
#include "catalog/warehouse/keys.h"
#include "catalog/warehouse/paths.h"
#include "catalog/warehouse/versions.h"

namespace nilas::catalog {
namespace {

using access::Privilege;

/// Many of the rows of one read may fall under one common prefix.
constexpr std::int64_t most_keys_per_read = 256;

/// The first text that comes after all that start with `prefix`, which is UTF-8.
std::string past(std::string prefix) {
  ++prefix.back();
  return prefix;
}

ListedKey listed(const Object& object) {
  return {object.created_ms, object.content.size, object.content.etag};
}

/// Each kind of key is read in order, and added until the page has no use for more.
class Lister {
 public:
  Lister(Catalog& catalog, const access::Caller& caller, const Entry& loose_owner, const KeyQuery& query)
      : catalog_(catalog),
        caller_(caller),
        loose_owner_(loose_owner),
        query_(query),
        bucket_(get_bucket(catalog, loose_owner.name.bucket)) {}

  KeyPage run() && {
    std::optional<Entry> around = find_owner(catalog_, bucket_.name, first_);
    if (around && around->prefix == first_) around.reset();
    if (around) add_table(*around);
    if (!around || !query_.prefix.starts_with(around->prefix + '/')) {
      add_tables_from(around ? past(around->prefix + '/') : first_);
      add_namespaces();
    }
    add_loose_files();
    page_.more = std::ssize(page_.items) > query_.limit;
    if (page_.more) page_.items.erase(std::prev(page_.items.end()));
    return std::move(page_);
  }

 private:
  [[nodiscard]] std::optional<std::string> common_prefix_of(const std::string& key) const {
    const std::size_t at =
        query_.delimiter.empty() ? std::string::npos : key.find(query_.delimiter, query_.prefix.size());
    return at == std::string::npos ? std::nullopt : std::optional(key.substr(0, at + query_.delimiter.size()));
  }

  /// Whether neither this key nor any later one can be on the page.
  [[nodiscard]] bool is_beyond(const std::string& key) const {
    return (key > query_.prefix && !key.starts_with(query_.prefix)) ||
           (std::ssize(page_.items) > query_.limit && key > page_.items.rbegin()->first);
  }

  /// Gives the first key that can add something more.
  std::string add(const std::string& key, ListedKey item) {
    const std::optional<std::string> common = common_prefix_of(key);
    if (key < first_ || !key.starts_with(query_.prefix)) return key + '\0';
    if (common != query_.after)
      page_.items.try_emplace(common.value_or(key), common ? std::nullopt : std::optional(std::move(item)));
    if (std::ssize(page_.items) > query_.limit + 1) page_.items.erase(std::prev(page_.items.end()));
    return common ? past(*common) : key + '\0';
  }

  /// `visit` gives the next place to read from, or nothing to stop.
  template <typename Fetch, typename Place, typename Visit>
  void scan(std::string from, const Fetch& fetch, const Place& place_of, const Visit& visit) {
    for (std::int64_t count = std::min(query_.limit + 1, most_keys_per_read);;
         count = std::min(2 * count, most_keys_per_read)) {
      const auto rows = fetch(from, count);
      for (const auto& row : rows) {
        const std::string place = std::invoke(place_of, row);
        if (place < from) continue;
        const std::optional<std::string> next = visit(row);
        if (!next) return;
        from = std::max(*next, place + '\0');
      }
      if (std::ssize(rows) < count) return;
    }
  }

  [[nodiscard]] bool may_read(const Entry& table) const {
    try {
      require_file_access(caller_, Privilege::select, table);
      return true;
    } catch (const Error&) {
      return false;
    }
  }

  /// Gives the first key that can add something more.
  std::string add_table(const Entry& table) {
    const std::string folder = table.prefix + '/';
    if (!may_read(table)) return past(folder);
    if (folder >= first_ && !table.metadata_path.empty() && common_prefix_of(folder)) return add(folder, {});
    if (const std::optional<ShownObject> hint = version_hint(table))
      add(folder + std::string(version_hint_path), listed(hint->object));

    using Row = std::pair<std::string, ListedKey>;
    const auto fetch = [&](const std::string& from, std::int64_t count) {
      if (!from.starts_with(folder)) return std::vector<Row>();
      return catalog_.store.read([&](sql::Session& session) {
        return session.all(
            "SELECT path, created_ms, size, etag FROM objects WHERE owner = ?1 AND path >= ?2 AND state = 'live' ORDER "
            "BY path LIMIT ?3",
            {table.id, std::string_view(from).substr(folder.size()), count},
            [](sql::Row& row) { return Row{row.text(), ListedKey{row.integer(), row.integer(), row.text()}}; });
      });
    };
    scan(
        first_.starts_with(folder) ? folder + first_stored_path_from(first_.substr(folder.size()))
                                   : std::max(folder, first_),
        fetch, [&](const Row& row) { return folder + row.first; },
        [&](const Row& row) {
          const std::string key = folder + table.shown_path(row.first);
          return is_beyond(key) ? std::nullopt : std::optional(add(key, row.second));
        });
    return past(folder);
  }

  void add_tables_from(std::string first) {
    const auto fetch = [&](const std::string& from, std::int64_t count) {
      return catalog_.store.read(
          [&](sql::Session& session) { return owners_from(session, bucket_.name, from, count); });
    };
    const auto folder_of_table = [](const Entry& table) { return table.prefix + '/'; };
    scan(std::move(first), fetch, folder_of_table, [&](const Entry& table) {
      return is_beyond(folder_of_table(table)) ? std::nullopt : std::optional(add_table(table));
    });
  }

  void add_namespaces() {
    const std::string& prefix = query_.prefix;
    if (!prefix.starts_with(warehouse_folder) && !warehouse_folder.starts_with(prefix)) return;
    std::string name = prefix.substr(std::min(prefix.size(), warehouse_folder.size()));
    if (name.ends_with('/')) name.pop_back();
    std::ranges::replace(name, '/', '\x1f');
    Visibility visibility(catalog_, caller_);
    const PageRequest request{.prefix = name,
                              .shows = [&](const access::Resource& space) { return visibility.shows(space); }};
    for (const Namespace& space : list_namespaces(catalog_, bucket_, std::nullopt, request).items) {
      if (const std::optional<std::string> folder = folder_of(space.levels))
        add(*folder, listed(folder_marker(space.created_ms).object));
    }
  }

  bool may_read(const LooseFile& file) {
    if (caller_.is_admin()) return true;
    if (const std::optional<Entry> table = find_owner(catalog_, bucket_.name, file.key)) return may_read(*table);
    return may_use(caller_, Privilege::select, container_of(catalog_, bucket_, file.key), &file);
  }

  void add_loose_files() {
    const auto fetch = [&](const std::string& from, std::int64_t count) {
      return loose_files_from(catalog_, loose_owner_, from, count);
    };
    scan(first_, fetch, &LooseFile::key, [&](const LooseFile& file) -> std::optional<std::string> {
      if (is_beyond(file.key)) return std::nullopt;
      return may_read(file) ? add(file.key, listed(file.object)) : file.key;
    });
  }

  Catalog& catalog_;
  const access::Caller& caller_;
  const Entry& loose_owner_;
  const KeyQuery& query_;
  Bucket bucket_;
  std::string first_ = query_.after.empty() ? query_.prefix : std::max(query_.prefix, query_.after + '\0');
  KeyPage page_;
};

}  // namespace

KeyPage list_keys(Catalog& catalog, const access::Caller& caller, const Entry& loose_owner, const KeyQuery& query) {
  return Lister(catalog, caller, loose_owner, query).run();
}

}  // namespace nilas::catalog
