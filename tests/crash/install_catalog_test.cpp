// A backup, a restore and a rebuild each end by putting a new catalog store in the place of the old.

#include <gmock/gmock.h>

#include "disk.h"
#include "storage/data_directory.h"

namespace nilas::crash {
namespace {

/// The catalog store's file and its log, as they are after a power cut.
std::string store_in(const Image& cut) {
  const std::map<std::string, int>& names = cut.at(0).shown.names;
  std::string files;
  for (const char* name : {"catalog.db", "catalog.db-wal"}) {
    if (names.contains(name)) files += '[' + cut.at(names.at(name)).shown.bytes + ']';
  }
  return files;
}

TEST(InstallCatalog, NeverLeavesAPartOfTheNewOneOrTheOldLogBesideIt) {
  Disk disk({});
  const storage::DataDirectory data(disk.path());
  data.folder().write_file("catalog.db", "old");
  data.folder().write_file("catalog.db-wal", "log");
  data.folder().create_file(storage::draft_catalog_name).append("new");

  std::vector<Image> moments;
  disk.on_step = [&](Action) {
    moments.push_back(disk.image());
    return Fault::none;
  };
  data.install_catalog(storage::draft_catalog_name);
  disk.on_step = [](Action) { return Fault::none; };

  EXPECT_EQ(store_in(disk.image().cut()), "[new]");
  std::mt19937 random{7};
  for (const Image& moment : moments) {
    for (int i = 0; i < 100; ++i)
      EXPECT_THAT(store_in(moment.cut(random)), testing::AnyOf("[old][log]", "[old]", "[new]"));
  }
}

}  // namespace
}  // namespace nilas::crash
