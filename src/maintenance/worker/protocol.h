#pragma once

#include <variant>

#include "iceberg/manifest/manifest_entry.h"
#include "iceberg/relocation/relocation.h"
#include "storage/content.h"
#include "storage/s3/place.h"

/// What the server and `nilas-worker` say to each other. The worker starts with a scratch folder, finds its request
/// there, and writes events to standard output. The two are of one build, so the bytes are no stable format.
namespace nilas::maintenance::protocol {

/// The worker's first argument. Raise it with any change here, since an upgrade may replace the worker of a running
/// server.
inline constexpr std::string_view version = "3";
inline constexpr const char* request_file = "request";

struct StoredFile {
  /// As the manifests spell it.
  std::string uri;
  storage::ObjectKey key;
  storage::Content content;
};

struct DataFile {
  StoredFile stored;
  std::int64_t rows = 0;
  std::int64_t sequence_number = 0;
  std::optional<std::int64_t> first_row_id;
  iceberg::ByColumn<std::int64_t> nan_counts;
  /// Indexes of the group's deletes that apply, in ascending order.
  std::vector<std::uint32_t> deletes;
};

enum class DeleteKind : std::uint8_t { positions, vector, equality };

struct DeleteFile {
  StoredFile stored;
  DeleteKind kind = DeleteKind::positions;
  std::int64_t rows = 0;
  std::int64_t sequence_number = 0;
  /// In ascending order.
  std::vector<std::int32_t> equality_ids;
  std::string referenced_data_file;
  /// Of a vector.
  storage::ByteRange range;
};

struct Output {
  std::string uri;
  std::int64_t rows = 0;
};

/// Its rows are numbered from 0, through the inputs in order, and again through the outputs.
struct Group {
  std::vector<DataFile> inputs;
  std::vector<DeleteFile> deletes;
  /// The values of identity partition fields by source column, in the binary single-value form.
  iceberg::ByColumn<std::optional<std::string>> identities;
  /// The path of the position map, which a rewrite writes and a carry-over reads.
  std::string position_map;
  /// For a carry-over, what the rewrite made.
  std::vector<Output> outputs;
};

enum class Task : std::uint8_t { binpack, sort, z_order, carry_over, preview, relocate };

struct Request {
  Task task = Task::binpack;
  std::string storage_folder;
  std::optional<storage::S3Place> storage_service;
  std::int64_t memory_bytes = 0;
  std::int64_t target_file_bytes = 0;
  /// How many a preview wants, of all the groups.
  std::int64_t rows = 0;
  /// The text of the table's metadata, without its history.
  std::string table;
  std::vector<Group> groups;
  /// To relocate, each group is one file of position deletes.
  iceberg::Relocation relocation;
};

/// These two bracket the reading of a file, so that the server can name it if the worker dies.
struct Opened {
  std::string uri;
};
struct Closed {
  std::string uri;
};
/// This many more rows have been dealt with. A row counts once when it is read and once when it is written or dropped.
struct Advanced {
  std::int64_t rows = 0;
};
/// The output that is being written, a file of the scratch folder, now has this many bytes that will not change.
struct Grew {
  std::string name;
  std::int64_t bytes = 0;
};
/// The output is whole. `file` lacks its path and partition.
struct Finished {
  iceberg::ContentFile file;
};
/// A row of a preview, as a JSON array.
struct Previewed {
  std::string row;
};
/// One for each group, in order.
struct GroupEnded {
  std::optional<std::string> left_alone;
  /// The inputs that are to blame for that, by index in ascending order.
  std::vector<std::uint32_t> unfit_inputs;
};
struct Failed {
  std::uint8_t error_kind = 0;
  std::string message;
};

using Event = std::variant<Opened, Closed, Advanced, Grew, Finished, Previewed, GroupEnded, Failed>;

std::string encode(const Request& request);
Request decode_request(std::string_view bytes);

std::string encode(const Event& event);
/// Takes the first event off the front of `bytes`; nothing while it is incomplete. Throws `internal` for garbage.
std::optional<Event> take_event(std::string_view& bytes);

}  // namespace nilas::maintenance::protocol
