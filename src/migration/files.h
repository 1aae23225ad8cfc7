#pragma once

#include "remote/s3_client.h"
#include "storage/object_store.h"

/// Copying tables in and out. This runs in the command, with its caller's rights.
namespace nilas::migration {

/// The path in an address on this machine; nothing for any other.
std::optional<std::string> local_path(std::string_view uri);

/// Files by address: on this machine, or on one S3 service. Thread-safe.
class Files {
 public:
  explicit Files(remote::S3Settings settings) : s3_(std::move(settings)) {}

  /// For a table that was moved as it is: what its metadata has under `from` is read from under `to`.
  void look_in(std::string from, std::string to) { moved_ = {std::move(from), std::move(to)}; }

  /// From now on, `open` refuses a file of this machine.
  void keep_off_this_machine() { may_open_local_ = false; }

  struct Opened {
    std::unique_ptr<storage::ObjectReader> reader;
    std::int64_t size = 0;
  };
  /// It expects to be read from `offset` to the end. Throws `not_found`, naming the file.
  Opened open(const std::string& uri, std::int64_t offset = 0);
  std::string read(const std::string& uri, std::size_t limit_bytes);
  std::optional<std::int64_t> size_of(const std::string& uri);
  /// Of the files and folders in a folder; none if it is absent.
  std::vector<std::string> names_in(const std::string& folder);

  /// The file appears whole or not at all, and is durable on return.
  void write(const std::string& uri, std::int64_t size, const remote::Stream& stream);
  void write(const std::string& uri, std::string_view bytes);
  /// Repeats work that failed in a way that may pass.
  void with_retries(const std::function<void()>& attempt) const { s3_.with_retries(attempt); }

 private:
  [[nodiscard]] remote::S3Address s3_address(std::string_view uri) const;
  [[nodiscard]] std::string where(const std::string& uri) const;

  remote::S3Client s3_;
  bool may_open_local_ = true;
  std::optional<std::pair<std::string, std::string>> moved_;
};

}  // namespace nilas::migration
