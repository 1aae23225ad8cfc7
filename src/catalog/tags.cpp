#include "catalog/tags.h"

#include "base/error.h"
#include "base/limits.h"

namespace nilas::catalog {

StringMap tags_of(sql::Session& session, std::string_view resource_id) {
  StringMap tags;
  session.each("SELECT name, value FROM tags WHERE resource = ?1", {resource_id},
               [&](sql::Row& row) { tags.insert({row.text(), row.text()}); });
  return tags;
}

void add_tags(sql::Session& session, std::string_view resource_id, const StringMap& tags) {
  if (tags.empty()) return;
  StringMap all = tags;
  all.merge(tags_of(session, resource_id));
  if (all.size() > limits::tags) refuse("A bucket or table can have {} tags at most", limits::tags);
  for (const auto& [name, value] : tags) {
    if (name.empty() || name.size() > limits::name_bytes || value.size() > limits::name_bytes) {
      refuse("A tag needs a name, and its name and value can have {} bytes each at most", limits::name_bytes);
    }
    session.execute("INSERT INTO tags VALUES (?1, ?2, ?3) ON CONFLICT (resource, name) DO UPDATE SET value = ?3",
                    {resource_id, name, value});
  }
}

void remove_tag(sql::Session& session, std::string_view resource_id, std::string_view name) {
  session.execute("DELETE FROM tags WHERE resource = ?1 AND name = ?2", {resource_id, name});
}

void forget_tags(sql::Session& session, std::string_view resource_id) {
  session.execute("DELETE FROM tags WHERE resource = ?1", {resource_id});
}

}  // namespace nilas::catalog
