#include "migration/delete_files.h"

#include <filesystem>

#include "base/ids.h"
#include "base/parallel.h"
#include "iceberg/puffin/deletion_vector.h"
#include "iceberg/relocation/avro_files.h"
#include "maintenance/worker/process.h"
#include "maintenance/worker/request.h"
#include "storage/scratch.h"

namespace nilas::migration {
namespace {

namespace protocol = maintenance::protocol;

constexpr std::int64_t worker_memory_bytes = 256 * limits::mib;
/// What one run of the worker takes of the temporary folder.
constexpr std::int64_t scratch_bytes = 256 * limits::mib;
constexpr std::size_t whole_file_bytes = 128 * limits::mib;
constexpr std::size_t delete_threads = 4;

struct DeleteCopy {
  Files& source;
  Files& target;
  const iceberg::TableMetadata& table;
  const iceberg::Relocation& relocation;
  std::span<const SourceFile> files;
  std::vector<iceberg::ContentFile> results = std::vector<iceberg::ContentFile>(files.size());

  void copy_in_memory(std::size_t index) {
    const SourceFile& file = files[index];
    if (file.format == "orc")
      refuse(
          "The position deletes in {} are in ORC, which Nilas cannot rewrite. In the source, compact the table and "
          "expire its old snapshots.",
          file.uri);
    if (std::cmp_greater(file.size, whole_file_bytes))
      refuse("The file {} is over the limit of {} bytes", file.uri, whole_file_bytes);
    std::string bytes;
    const remote::Stream stream = read_checked(source, file);
    for (std::string_view piece = stream(); !piece.empty(); piece = stream()) bytes += piece;
    try {
      if (file.format == "puffin") {
        bytes = iceberg::change_referenced_files(bytes, relocation);
      } else {
        iceberg::RewrittenDeletes rewritten = iceberg::relocate_avro_deletes(bytes, relocation);
        bytes = std::move(rewritten.bytes);
        results[index].metrics = {.lower_bounds = {{iceberg::delete_path_field_id, rewritten.lowest_path}},
                                  .upper_bounds = {{iceberg::delete_path_field_id, rewritten.highest_path}}};
      }
    } catch (const Error& error) {
      fail_damaged(file.uri, error.what());
    }
    results[index].size_bytes = std::ssize(bytes);
    target.write(relocation(file.uri), bytes);
  }

  protocol::Group fetch(const storage::Folder& scratch, std::size_t index) const {
    const SourceFile& file = files[index];
    const storage::ObjectKey key{".", "input-" + std::to_string(index)};
    storage::File local = scratch.create_file(key.path);
    storage::ContentHasher hasher;
    const remote::Stream stream = read_checked(source, file);
    for (std::string_view piece = stream(); !piece.empty(); piece = stream()) {
      local.append(piece);
      hasher.append(piece);
    }
    return {.deletes = {{.stored = {file.uri, key, std::move(hasher).finish()}, .rows = file.rows}}};
  }

  void copy_parquet(std::span<const std::size_t> indexes) {
    const storage::Scratch removal(std::filesystem::temp_directory_path() / ("nilas-" + random_uuid()));
    const storage::Folder scratch = storage::Folder::create(removal.path());
    protocol::Request request{.task = protocol::Task::relocate,
                              .storage_folder = scratch.path(),
                              .memory_bytes = worker_memory_bytes,
                              .table = maintenance::text_without_history(table),
                              .groups = std::vector<protocol::Group>(indexes.size()),
                              .relocation = relocation};
    for_each_parallel(indexes.size(), delete_threads,
                      [&](std::size_t i) { request.groups[i] = fetch(scratch, indexes[i]); });

    // One with no rows has no output, and is copied as it is.
    std::vector<std::string> outputs;
    outputs.reserve(request.groups.size());
    for (const protocol::Group& group : request.groups) outputs.push_back(group.deletes.front().stored.key.path);
    std::size_t ended = 0;
    maintenance::run_worker(maintenance::worker_program(), scratch, request, {}, [&](protocol::Event& event) {
      if (const auto* grew = std::get_if<protocol::Grew>(&event)) outputs.at(ended) = grew->name;
      if (auto* finished = std::get_if<protocol::Finished>(&event)) results[indexes[ended]] = std::move(finished->file);
      if (const auto* end = std::get_if<protocol::GroupEnded>(&event)) {
        if (end->left_alone) refuse("{}", *end->left_alone);
        ++ended;
      }
    });
    for_each_parallel(indexes.size(), delete_threads, [&](std::size_t i) {
      const std::string bytes = scratch.read_file(outputs[i]).value();
      results[indexes[i]].size_bytes = std::ssize(bytes);
      target.write(relocation(files[indexes[i]].uri), bytes);
    });
  }
};

}  // namespace

std::vector<iceberg::ContentFile> copy_delete_files(Files& source, Files& target, const iceberg::TableMetadata& table,
                                                    const iceberg::Relocation& relocation,
                                                    std::span<const SourceFile> files) {
  DeleteCopy copy{source, target, table, relocation, files};
  std::vector<std::size_t> parquet;
  std::int64_t bytes = 0;
  for (std::size_t i = 0; i < files.size(); ++i) {
    if (files[i].format != "parquet") continue;
    parquet.push_back(i);
    bytes += files[i].size;
    if (bytes < scratch_bytes) continue;
    copy.copy_parquet(std::exchange(parquet, {}));
    bytes = 0;
  }
  if (!parquet.empty()) copy.copy_parquet(parquet);
  const bool are_small = std::ranges::all_of(files, [](const SourceFile& file) { return file.size < limits::mib; });
  for_each_parallel(files.size(), are_small ? delete_threads : 1, [&](std::size_t i) {
    if (files[i].format != "parquet") copy.copy_in_memory(i);
  });
  return std::move(copy.results);
}

}  // namespace nilas::migration
