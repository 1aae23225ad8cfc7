#include "migration/files.h"

#include <filesystem>

#include <fcntl.h>
#include <fmt/format.h>

#include "base/digest.h"
#include "base/ids.h"
#include "base/limits.h"
#include "base/text.h"
#include "catalog/location.h"
#include "remote/s3_operations.h"
#include "storage/folder.h"
#include "storage/scratch.h"

namespace nilas::migration {
namespace {

constexpr std::int64_t part_bytes = limits::gib;

template <typename Source>
Files::Opened opened(Source source) {
  const std::int64_t size = source.size();
  return {std::make_unique<storage::ReaderOf<Source>>(std::move(source)), size};
}

/// Others may read what is exported, as far as the user's umask says.
void write_local(const std::filesystem::path& path, const remote::Stream& stream) {
  std::filesystem::create_directories(path.parent_path());
  const storage::Scratch partial(path.parent_path() / (".partial-" + sha256_hex(path.filename().string())));
  Descriptor descriptor(::open(partial.path().c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666));
  if (!descriptor) fail_errno("create", path.string());
  storage::File file(std::move(descriptor), path);
  for (std::string_view piece = stream(); !piece.empty(); piece = stream()) file.append(piece);
  file.sync();
  std::filesystem::rename(partial.path(), path);
}

/// Sends the next `size` bytes of a stream with their checksum after them, so that the server keeps no others.
class CheckedBody {
 public:
  CheckedBody(const remote::Stream& stream, std::string_view& unsent, std::int64_t size)
      : stream_(stream), unsent_(unsent), size_(size) {}

  remote::S3Call call() {
    const std::int64_t length =
        std::ssize(opening()) + size_ + std::ssize(closing(std::string(digest_bytes(Algorithm::crc64nvme), '0')));
    return {.method = "PUT",
            .headers = {{"x-amz-content-sha256", "STREAMING-UNSIGNED-PAYLOAD-TRAILER"},
                        {"Content-Encoding", "aws-chunked"},
                        {"x-amz-decoded-content-length", std::to_string(size_)},
                        {"x-amz-trailer", "x-amz-checksum-crc64nvme"},
                        {"x-nilas-no-md5", "true"}},
            .stream = [this] { return next(); },
            .length = length};
  }

 private:
  [[nodiscard]] std::string opening() const { return size_ > 0 ? fmt::format("{:x}\r\n", size_) : ""; }
  [[nodiscard]] std::string closing(std::string_view crc) const {
    return fmt::format("{}0\r\nx-amz-checksum-crc64nvme:{}\r\n\r\n", size_ > 0 ? "\r\n" : "", to_base64(crc));
  }

  std::string_view next() {
    if (sent_ == size_) return framing_ = closing(hasher_.finish());
    if (framing_.empty()) return framing_ = opening();
    if (unsent_.empty()) unsent_ = stream_();
    const std::string_view piece = unsent_.substr(0, size_ - sent_);
    unsent_.remove_prefix(piece.size());
    sent_ += std::ssize(piece);
    hasher_.update(piece);
    return piece;
  }

  const remote::Stream& stream_;
  std::string_view& unsent_;
  std::int64_t size_;
  std::int64_t sent_ = 0;
  std::string framing_;
  Hasher hasher_{Algorithm::crc64nvme};
};

}  // namespace

std::optional<std::string> local_path(std::string_view uri) {
  for (const std::string_view start : {"file://localhost/", "file:///", "file:/", "/"}) {
    if (uri.starts_with(start)) return std::string(uri.substr(start.size() - 1));
  }
  return uri.contains("://") ? std::nullopt : std::optional(std::string(uri));
}

std::string Files::where(const std::string& uri) const {
  if (!moved_) return uri;
  const std::string path = local_path(uri).value_or(uri);
  const std::string from = local_path(moved_->first).value_or(moved_->first) + '/';
  return path.starts_with(from) ? moved_->second + path.substr(from.size() - 1) : uri;
}

remote::S3Address Files::s3_address(std::string_view uri) const {
  const std::optional<catalog::Location> place = catalog::parse_location(uri);
  if (!place)
    refuse(
        "Cannot read {}: only files on this machine or on an S3 service can be. Copy the table's folder here, and "
        "import that.",
        uri);
  const remote::S3Settings& service = s3_.settings();
  if (service.endpoint.empty() && (service.key.id.empty() || !uri.starts_with("s3"))) {
    refuse(
        "Say which service has {}, with --source-endpoint. Without that, only s3:// files are read, from Amazon, and "
        "with a key in NILAS_SOURCE_ACCESS_KEY_ID and NILAS_SOURCE_SECRET_ACCESS_KEY.",
        uri);
  }
  return {std::string(place->bucket), std::string(place->key)};
}

Files::Opened Files::open(const std::string& uri, std::int64_t offset) {
  const std::string place = where(uri);
  if (const std::optional<std::string> path = local_path(place)) {
    if (!may_open_local_)
      refuse("The table lies elsewhere, and yet names {} of this machine, which is not read", place);
    if (std::optional<storage::File> file = storage::Folder("/").open_file(std::filesystem::absolute(*path)))
      return opened(std::move(*file));
  } else {
    try {
      return opened(remote::S3Download(s3_, s3_address(place), offset));
    } catch (const Error& error) {
      if (error.kind() != ErrorKind::no_such_object) throw;
    }
  }
  fail(ErrorKind::not_found, "The file {} is missing", place);
}

std::string Files::read(const std::string& uri, std::size_t limit_bytes) {
  const Opened file = open(uri);
  if (std::cmp_greater(file.size, limit_bytes)) refuse("The file {} is over the limit of {} bytes", uri, limit_bytes);
  std::string bytes(file.size, '\0');
  bytes.resize(file.reader->read(0, bytes));
  return bytes;
}

std::optional<std::int64_t> Files::size_of(const std::string& uri) {
  if (const std::optional<std::string> path = local_path(uri)) {
    return std::filesystem::is_regular_file(*path) ? std::optional<std::int64_t>(std::filesystem::file_size(*path))
                                                   : std::nullopt;
  }
  return remote::size_of(s3_, s3_address(uri));
}

std::vector<std::string> Files::names_in(const std::string& folder) {
  if (const std::optional<std::string> path = local_path(folder))
    return std::filesystem::is_directory(*path) ? storage::Folder(*path).names() : std::vector<std::string>();
  return remote::names_in(s3_, s3_address(folder + '/'));
}

void Files::write(const std::string& uri, std::int64_t size, const remote::Stream& stream) {
  if (const std::optional<std::string> path = local_path(uri)) {
    write_local(*path, stream);
    return;
  }
  std::string_view unsent;
  if (size <= limits::put_bytes) {
    CheckedBody body(stream, unsent, size);
    remote::S3Call call = body.call();
    call.address = s3_address(uri);
    s3_.send(call);
    return;
  }
  remote::S3Upload upload(s3_, s3_address(uri));
  std::vector<std::string> etags;
  for (std::int64_t left = size; left > 0; left -= part_bytes) {
    CheckedBody body(stream, unsent, std::min(left, part_bytes));
    etags.push_back(upload.put_part(etags.size() + 1, body.call()));
  }
  upload.complete(etags, size);
}

void Files::write(const std::string& uri, std::string_view bytes) {
  with_retries([&] { write(uri, std::ssize(bytes), [left = bytes] mutable { return std::exchange(left, {}); }); });
}

}  // namespace nilas::migration
