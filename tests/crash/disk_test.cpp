#include <gtest/gtest.h>

#include "operations.h"
#include "support/errors.h"

namespace nilas::crash {
namespace {

std::optional<std::string> after_cut(const Image& image, const std::string& name) {
  const Image cut = image.cut();
  const std::map<std::string, int>& names = cut.at(0).shown.names;
  return names.contains(name) ? std::optional(cut.at(names.at(name)).shown.bytes) : std::nullopt;
}

TEST(Disk, KeepsBytesAndNamesOnlyOnceEachIsSynced) {
  Disk disk({});
  const storage::Folder root(disk.path());
  storage::File file = root.create_file("log");
  file.append("ebb");
  file.sync();
  EXPECT_EQ(after_cut(disk.image(), "log"), std::nullopt);
  root.sync();
  file.append(" and flow");
  EXPECT_EQ(after_cut(disk.image(), "log"), "ebb");
}

TEST(Disk, NeverStoresThePagesOfAFailedSync) {
  Disk disk({});
  const storage::Folder root(disk.path());
  storage::File file = root.create_file("log");
  root.sync();
  file.append("ebb");
  disk.on_step = [](Action) { return Fault::lost_sync; };
  EXPECT_THAT([&] { file.sync(); }, refused(ErrorKind::internal, "Input/output error"));
  disk.on_step = [](Action) { return Fault::none; };
  file.sync();
  EXPECT_EQ(root.read_file("log"), "ebb");
  EXPECT_EQ(after_cut(disk.image(), "log"), std::string(3, '\0'));
}

TEST(Disk, SeesEveryChangeThatTheServerMakes) {
  Machine machine({});
  for (const Operation& operation :
       {create("tides"), append("tides", 1), append("tides", 2), begin_upload("tides", "loose/u"),
        put_part("tides", "loose/u", large_file), complete_upload("tides", "loose/u"), compact("tides"), back_up(),
        expire("tides"), sweep("tides", {}), restore_backup(), drop("tides"), free_table("tides"), restart()}) {
    operation.run(machine);
    EXPECT_EQ(machine.disk.find_difference(), std::nullopt) << operation.name;
  }
}

}  // namespace
}  // namespace nilas::crash
