#pragma once

#include "machine.h"

namespace nilas::crash {

using Effect = std::function<void(State&)>;

/// Something that a user or the server does, with the model of it.
struct Operation {
  std::string name;
  std::function<void(Machine&)> run;
  /// Each happens whole or not at all, and all have happened once `run` returns.
  std::vector<Effect> effects;
  /// Whether any error but `state_unknown` promises that none has.
  bool fails_cleanly = true;
};

/// The sizes of a file that goes through the journal, and of one that does not.
inline constexpr std::size_t small_file = 3000;
inline constexpr std::size_t large_file = 14'000;

Operation start();
Operation restart();
Operation retire_journal_half();
Operation settle_journal();

// The object store alone.
Operation publish_bare(const std::string& path, std::size_t size, char filling);
Operation copy_bare(const std::string& from, const std::string& to);
Operation remove_bare(const std::string& path);
Operation remove_many_bare(const Paths& paths);
/// `paths` are all that is there.
Operation remove_bare_folder(const Paths& paths);

// A table's files, whose paths start with loose/ since no commit names them.
Operation put(const std::string& table, const std::string& path, std::size_t size);
Operation begin_upload(const std::string& table, const std::string& path);
/// The upload's one part, in place of any other.
Operation put_part(const std::string& table, const std::string& path, std::size_t size);
Operation complete_upload(const std::string& table, const std::string& path);
Operation abort_upload(const std::string& table, const std::string& path);

// Tables. No name may be the start of another, and row ids must rise.
Operation create(const std::string& table);
Operation append(const std::string& table, int id);
/// In one transaction.
Operation mark(const std::vector<std::string>& tables, const std::string& value);
Operation rename(const std::string& table, const std::string& suffix);
Operation drop(const std::string& table);
Operation restore(const std::string& table);
Operation free_table(const std::string& table);

// A warehouse bucket, and the FileSystem catalog's commits in it.
Operation create_warehouse();
Operation put_outside_tables(const std::string& key, std::size_t size);
Operation free_replaced_files();
Operation create_by_version(const std::string& table);
Operation mark_by_version(const std::string& table, const std::string& value);

// Maintenance.
Operation compact(const std::string& table);
Operation expire(const std::string& table);
/// Lets days pass and sweeps, twice. `loose` are the table's uncommitted files.
Operation sweep(const std::string& table, const Paths& loose);

Operation back_up();
Operation restore_backup();

}  // namespace nilas::crash
