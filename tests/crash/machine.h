#pragma once

#include "cli/stores.h"
#include "disk.h"
#include "support/table_client.h"

namespace nilas::crash {

/// All that users could find out, as paths such as table/orders/rows with their values.
using State = std::map<std::string, std::string>;

/// A server, without its network and its own threads, on a simulated disk. Its journal and its log are small, so that
/// a few operations fill them.
class Machine {
 public:
  explicit Machine(Image image) : disk(std::move(image)) {}

  /// Starts the server unless it is running.
  cli::Stores& server();
  storage::Journal& journal() { return dynamic_cast<storage::LocalObjectStore&>(*server().objects).journal(); }
  void stop();

  /// The table whose name starts so.
  TableClient table(const std::string& label);
  /// Throws when anything is damaged.
  State observe();

  [[nodiscard]] std::string data_folder() const { return disk.path() + "/srv/data"; }
  [[nodiscard]] std::string backup_folder() const { return disk.path() + "/backup"; }
  [[nodiscard]] std::string restored_folder() const { return disk.path() + "/restored"; }

  Disk disk;

 private:
  std::optional<storage::DataDirectory> data_;
  std::optional<cli::Stores> stores_;
};

/// Where tests of the object store alone keep their files.
inline constexpr const char* bare_folder = ".bare/files";
/// How a `State` gives a file's bytes.
std::string summary_of(std::string_view bytes);

}  // namespace nilas::crash
