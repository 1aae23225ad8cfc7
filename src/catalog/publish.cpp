#include "catalog/publish.h"

#include <array>

#include "base/error.h"
#include "base/log.h"
#include "catalog/entry_rows.h"
#include "catalog/objects.h"
#include "catalog/records.h"
#include "catalog/warehouse/loose_files.h"

namespace nilas::catalog {
namespace {

constexpr int most_attempts = 100;

/// Undoes the transaction of a commit that another has overtaken.
struct LostRace : std::exception {};

struct Written {
  const Draft* draft;
  storage::Content content;
};

template <typename Metadata>
void write_into(Draft& draft, Metadata next) {
  check_write_paths(draft.entry, next.properties);
  draft.metadata = std::make_shared<const MetadataFile>(next_metadata_path(draft.entry), std::move(next));
  draft.new_file = true;
  if (draft.metadata->text().size() > limits::metadata_bytes) {
    refuse("The metadata of {} would be over the limit of {} bytes. Expire snapshots to make it smaller.",
           draft.entry.name.dotted(), limits::metadata_bytes);
  }
}

void write_file(Catalog& catalog, const Draft& draft, std::vector<Written>& written) {
  storage::ContentWriter writer(catalog.objects, draft.entry.key(draft.metadata->path()));
  writer.append(draft.metadata->text());
  storage::StagedContent staged = std::move(writer).finish();
  written.push_back({&draft, std::move(staged.content)});
  // The catalog caches it.
  staged.object->expect_no_reader();
  staged.object->publish(draft.entry.key(draft.metadata->path()));
}

/// So that a rebuild from storage cannot take a commit that failed for the latest.
void remove_files(Catalog& catalog, std::span<const Written> written) {
  try {
    for (const Written& file : written) catalog.objects.remove(file.draft->entry.key(file.draft->metadata->path()));
  } catch (const Error& error) {
    log::at(log::Level::warning, "The metadata file of a failed commit stays behind. {}", error.what());
  }
}

Entry swap_pointer(sql::Session& session, const Draft& draft) {
  Entry entry = draft.entry;
  if (draft.metadata) entry.metadata_path = draft.metadata->path();
  if (draft.new_file) ++entry.metadata_version;
  if (!store_entry(session, entry)) throw LostRace();
  if (const std::optional<std::string> path = retain_objects(session, entry, draft.needed_paths)) {
    refuse("The commit would break {}: the file {}/{} does not exist", entry.name.dotted(), entry.location(), *path);
  }
  return entry;
}

}  // namespace

void Draft::write(iceberg::TableMetadata next) {
  write_into(*this, std::move(next));
}

void Draft::write(iceberg::ViewMetadata next) {
  write_into(*this, std::move(next));
}

bool publish(Catalog& catalog, std::span<Draft> drafts, const std::function<void(sql::Session&)>& also) {
  std::vector<Written> written;
  std::vector<Entry> stored(drafts.size());
  std::vector<LooseFile> taken_in;
  for (Draft& draft : drafts) taken_in.append_range(copy_in_loose_files(catalog, draft.entry, draft.needed_paths));
  try {
    for (const Draft& draft : drafts) {
      if (draft.new_file) write_file(catalog, draft, written);
    }
    catalog.store.write([&](sql::Session& session) {
      for (std::size_t i = 0; i < drafts.size(); ++i) stored[i] = swap_pointer(session, drafts[i]);
      for (const Written& file : written)
        insert_object(session, file.draft->entry, file.draft->metadata->path(), file.content, ObjectRole::metadata);
      for (const LooseFile& file : taken_in) remove_loose_file(session, file);
      also(session);
    });
  } catch (const LostRace&) {
    remove_files(catalog, written);
    return false;
  } catch (const Error& error) {
    if (error.kind() != ErrorKind::state_unknown) remove_files(catalog, written);
    throw;
  }
  for (std::size_t i = 0; i < drafts.size(); ++i) {
    drafts[i].entry = std::move(stored[i]);
    if (drafts[i].metadata) remember(catalog, {drafts[i].entry, drafts[i].metadata});
  }
  for (const Draft& draft : drafts) {
    catalog.on_published(draft);
    // A later file's name shows that it is the newer, so after such a commit the record can wait for housekeeping.
    if (!draft.new_file || draft.entry.metadata_version == 1) refresh_record(catalog, draft.entry.id);
  }
  return true;
}

void until_published(const std::function<bool()>& attempt) {
  for (int i = 0; i < most_attempts; ++i) {
    if (attempt()) return;
  }
  fail(ErrorKind::commit_failed, "The commit lost {} races in a row; try again", most_attempts);
}

void check_write_paths(const Entry& entry, const StringMap& properties) {
  constexpr auto names = std::to_array<std::string_view>(
      {"write.data.path", "write.metadata.path", "write.object-storage.path", "write.folder-storage.path"});
  for (const std::string_view name : names) {
    const auto property = properties.find(name);
    if (property != properties.end() && !entry.path_of(property->second)) {
      refuse("The property {} must lie within the {}'s location, {}, and {} does not", name, name_of(entry.kind),
             entry.location(), property->second);
    }
  }
}

}  // namespace nilas::catalog
