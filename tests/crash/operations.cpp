#include "operations.h"

#include <filesystem>

#include <fmt/ranges.h>

#include "base/error.h"
#include "catalog/commit.h"
#include "catalog/create.h"
#include "catalog/file_commit.h"
#include "catalog/lifecycle.h"
#include "catalog/uploads.h"
#include "catalog/warehouse/keys.h"
#include "catalog/warehouse/paths.h"
#include "maintenance/compaction/compact.h"
#include "maintenance/compaction/traffic.h"
#include "maintenance/expiry/expire.h"
#include "maintenance/sweep/sweep.h"
#include "maintenance/worker/rewrite.h"
#include "parquet_rows.h"
#include "recovery/backup.h"
#include "support/scratch_folder.h"

namespace nilas::crash {
namespace {

constexpr std::string_view warehouse = "harbour";

std::string at(const std::string& table, const std::string& what) {
  return "table/" + table + '/' + what;
}

Effect sets(const std::string& key, const std::string& value) {
  return [=](State& state) { state[key] = value; };
}

Effect erases(const std::string& key) {
  return [=](State& state) { state.erase(key); };
}

std::vector<Effect> erases_each(const std::string& prefix, const Paths& paths) {
  std::vector<Effect> effects;
  for (const std::string& path : paths) effects.push_back(erases(prefix + path));
  return effects;
}

void erase_under(State& state, const std::string& prefix) {
  std::erase_if(state, [&](const auto& fact) { return fact.first.starts_with(prefix); });
}

/// Uploads under way are no part of a copy.
Effect copies_tables(const std::string& from, const std::string& to) {
  return [=](State& state) {
    erase_under(state, to);
    for (const auto& [key, value] : State(state)) {
      if (key.starts_with(from + "table/") && !key.contains("/parts/")) state[to + key.substr(from.size())] = value;
    }
  };
}

void add_one(std::string& count) {
  count = std::to_string(std::stoi(count) + 1);
}

catalog::Namespace default_namespace(catalog::Catalog& catalog) {
  return catalog::get_namespace(catalog, "lake", {"default"});
}

iceberg::TableDefinition definition_of(const std::string& table) {
  iceberg::TableDefinition definition = iceberg::parse_table_definition(parse_json(
      R"({"schema": {"type": "struct", "fields": [{"id": 1, "name": "id", "type": "long", "required": false}]}})",
      "It"));
  definition.properties = {{"label", table}, {"mark", ""}, {"write.metadata.previous-versions-max", "1"}};
  return definition;
}

Effect creates(const std::string& table) {
  const State fresh{{"state", "live"}, {"name", table}, {"mark", ""}, {"rows", ""}, {"files", "0"}, {"snapshots", "0"}};
  return [=](State& state) {
    for (const auto& [what, value] : fresh) state[at(table, what)] = value;
  };
}

void commit_next_version(catalog::Catalog& catalog, const catalog::Entry& table, std::string text) {
  catalog::commit_version(catalog, {}, catalog::get_bucket(catalog, warehouse), table.prefix,
                          table.metadata_version + 1, std::move(text));
}

catalog::Upload upload_of(const TableClient& client, const std::string& path) {
  const std::optional<std::string> id = client.catalog.store.read([&](sql::Session& session) {
    return session.one("SELECT id FROM uploads WHERE owner = ?1 AND path = ?2", {client.table.id, path},
                       &sql::Row::text);
  });
  return {id.value(), {client.table, path}};
}

Operation on_table(const std::string& verb, const std::string& table,
                   const std::function<void(const TableClient&)>& run, const Effect& effect) {
  return {verb + ' ' + table, [=](Machine& machine) { run(machine.table(table)); }, {effect}};
}

maintenance::Job job_on(const TableClient& client) {
  return {.catalog = client.catalog, .table = client.table, .settings = {.max_snapshot_age_ms = 0}, .requested = true};
}

}  // namespace

Operation start() {
  return {"start", [](Machine& machine) { machine.server(); }};
}

Operation restart() {
  return {"restart", [](Machine& machine) {
            machine.stop();
            machine.server();
          }};
}

Operation retire_journal_half() {
  return {"retire half of the journal", [](Machine& machine) { machine.journal().retire_full_half(); }};
}

Operation settle_journal() {
  return {"settle the journal", [](Machine& machine) { machine.journal().settle(); }};
}

Operation publish_bare(const std::string& path, std::size_t size, char filling) {
  const std::string bytes(size, filling);
  const auto run = [=](Machine& machine) {
    const auto object = machine.server().objects->stage();
    object->append(bytes);
    object->publish({bare_folder, path});
  };
  return {fmt::format("publish {} bytes at {}", size, path), run, {sets("bare/" + path, summary_of(bytes))}, false};
}

Operation copy_bare(const std::string& from, const std::string& to) {
  return {
      fmt::format("copy {} to {}", from, to),
      [=](Machine& machine) { machine.server().objects->stage_copy({bare_folder, from})->publish({bare_folder, to}); },
      {[=](State& state) { state["bare/" + to] = state.at("bare/" + from); }},
      false};
}

Operation remove_bare(const std::string& path) {
  return {"remove " + path,
          [=](Machine& machine) { machine.server().objects->remove({bare_folder, path}); },
          {erases("bare/" + path)},
          false};
}

Operation remove_many_bare(const Paths& paths) {
  return {fmt::format("remove {}", paths),
          [=](Machine& machine) { machine.server().objects->remove_many(bare_folder, paths); },
          erases_each("bare/", paths), false};
}

Operation remove_bare_folder(const Paths& paths) {
  return {"remove the folder", [](Machine& machine) { machine.server().objects->remove_folder(bare_folder); },
          erases_each("bare/", paths), false};
}

Operation put(const std::string& table, const std::string& path, std::size_t size) {
  const std::string bytes(size, 'p');
  return on_table(
      fmt::format("put {} bytes at {} in", size, path), table,
      [=](const TableClient& client) { client.upload(path, bytes); }, sets(at(table, path), summary_of(bytes)));
}

Operation begin_upload(const std::string& table, const std::string& path) {
  return on_table(
      "begin " + path + " in", table,
      [=](const TableClient& client) { catalog::create_upload(client.catalog, {client.table, path}, {}); },
      sets(at(table, "parts/" + path), summary_of("")));
}

Operation put_part(const std::string& table, const std::string& path, std::size_t size) {
  const std::string bytes(size, 'u');
  const auto run = [=](const TableClient& client) {
    catalog::put_part(client.catalog, upload_of(client, path), 1, client.stage(bytes), {});
  };
  return on_table("send a part of " + path + " in", table, run, sets(at(table, "parts/" + path), summary_of(bytes)));
}

Operation complete_upload(const std::string& table, const std::string& path) {
  const auto run = [=](const TableClient& client) {
    const catalog::Upload upload = upload_of(client, path);
    const std::vector<catalog::Part> parts = catalog::list_parts(client.catalog, upload.id);
    catalog::complete_upload(client.catalog, {}, upload,
                             catalog::join_parts(client.catalog, upload, parts, "etag", [](auto) {}), {});
  };
  return on_table("complete " + path + " in", table, run,
                  [=](State& state) { state[at(table, path)] = state.extract(at(table, "parts/" + path)).mapped(); });
}

Operation abort_upload(const std::string& table, const std::string& path) {
  return on_table(
      "abort " + path + " in", table,
      [=](const TableClient& client) { catalog::abort_upload(client.catalog, upload_of(client, path).id); },
      erases(at(table, "parts/" + path)));
}

Operation create(const std::string& table) {
  const auto run = [=](Machine& machine) {
    catalog::Catalog& catalog = machine.server().catalog;
    catalog::create_table(catalog, {}, default_namespace(catalog), table, definition_of(table));
  };
  return {"create " + table, run, {creates(table)}};
}

Operation create_warehouse() {
  return {"create a warehouse bucket", [](Machine& machine) {
            catalog::Catalog& catalog = machine.server().catalog;
            catalog::ensure_namespace(
                catalog, {}, catalog::create_bucket(catalog, {}, warehouse, {}, catalog::BucketKind::warehouse),
                {"sea"});
          }};
}

Operation put_outside_tables(const std::string& key, std::size_t size) {
  const std::string bytes(size, 'o');
  const auto run = [=](Machine& machine) {
    catalog::Catalog& catalog = machine.server().catalog;
    const TableClient client{catalog, catalog::find_loose_owner(catalog, warehouse).value()};
    catalog::write_key(catalog, {}, {client.table, key}, client.stage(bytes), {}, {});
  };
  return {fmt::format("put {} bytes at {}", size, key), run, {sets("outside/" + key, summary_of(bytes))}};
}

Operation free_replaced_files() {
  return {"free replaced files", [](Machine& machine) {
            catalog::Catalog& catalog = machine.server().catalog;
            catalog.store.write([](sql::Session& session) {
              session.execute("UPDATE objects SET marked_ms = 0 WHERE state = 'deleted'");
            });
            catalog::free_removed_loose_files(catalog);
          }};
}

Operation create_by_version(const std::string& table) {
  const auto run = [=](Machine& machine) {
    catalog::Catalog& catalog = machine.server().catalog;
    const catalog::Entry entry =
        catalog::new_entry(catalog, catalog::EntryKind::table, catalog::get_namespace(catalog, warehouse, {"sea"}),
                           table, access::Caller::server(), "");
    commit_next_version(catalog, entry, catalog::describe_staged(entry, definition_of(table)).metadata->text());
  };
  return {"write the first version of " + table, run, {creates(table)}};
}

Operation mark_by_version(const std::string& table, const std::string& value) {
  const auto run = [=](const TableClient& client) {
    json::value next = parse_json(catalog::load(client.catalog, client.table).metadata->text(), "It");
    next.at("properties").at("mark") = value;
    commit_next_version(client.catalog, client.table, to_text(next));
  };
  return on_table("write the next version of", table, run, sets(at(table, "mark"), value));
}

Operation append(const std::string& table, int id) {
  const auto run = [=](const TableClient& client) {
    const std::string path = fmt::format("data/day={}/{}.parquet", id % 2, id);
    client.upload(path, parquet_with(id));
    catalog::commit_table(client.catalog, {}, {client.table, {}, client.prepare({.add = {path}, .age_ms = 1}, id)});
  };
  return on_table(fmt::format("append {} to", id), table, run, [=](State& state) {
    std::string& rows = state[at(table, "rows")];
    rows += (rows.empty() ? "" : " ") + std::to_string(id);
    add_one(state[at(table, "files")]);
    add_one(state[at(table, "snapshots")]);
  });
}

Operation mark(const std::vector<std::string>& tables, const std::string& value) {
  const auto run = [=](Machine& machine) {
    std::vector<catalog::TableChange> changes;
    changes.reserve(tables.size());
    for (const std::string& table : tables) {
      changes.push_back({machine.table(table).table, {}, {iceberg::SetProperties{{{"mark", value}}}}});
    }
    catalog::commit_tables(machine.server().catalog, {}, changes);
  };
  return {fmt::format("mark {}", tables), run, {[=](State& state) {
            for (const std::string& table : tables) state[at(table, "mark")] = value;
          }}};
}

Operation rename(const std::string& table, const std::string& suffix) {
  const auto run = [=](const TableClient& client) {
    catalog::rename_entry(client.catalog, {}, client.table, default_namespace(client.catalog), table + suffix);
  };
  return on_table("rename", table, run, sets(at(table, "name"), table + suffix));
}

Operation drop(const std::string& table) {
  return on_table(
      "drop", table, [](const TableClient& client) { catalog::drop_entry(client.catalog, {}, client.table); },
      sets(at(table, "state"), "dropped"));
}

Operation restore(const std::string& table) {
  const auto run = [](const TableClient& client) {
    catalog::restore_entry(client.catalog, {}, client.table, default_namespace(client.catalog), client.table.name.name);
  };
  return on_table("restore", table, run, sets(at(table, "state"), "live"));
}

Operation free_table(const std::string& table) {
  return {"free " + table,
          [=](Machine& machine) { catalog::free_entry(machine.server().catalog, {}, machine.table(table).table); },
          {[=](State& state) { erase_under(state, at(table, "")); }},
          false};
}

Operation compact(const std::string& table) {
  const auto run = [=](Machine& machine) {
    const ScratchFolder scratch;
    const maintenance::Worker worker({std::filesystem::read_symlink("/proc/self/exe").replace_filename("nilas-worker"),
                                      machine.data_folder() + "/storage", std::nullopt, scratch / "scratch"});
    maintenance::Traffic traffic(machine.server().catalog);
    maintenance::compact(job_on(machine.table(table)), worker, traffic, [] {});
  };
  return {"compact " + table, run, {[=](State& state) {
            state[at(table, "files")] = "1";
            add_one(state[at(table, "snapshots")]);
          }}};
}

Operation expire(const std::string& table) {
  return on_table(
      "expire", table, [](const TableClient& client) { maintenance::expire_snapshots(job_on(client)); },
      sets(at(table, "snapshots"), "1"));
}

Operation sweep(const std::string& table, const Paths& loose) {
  const auto run = [=](Machine& machine) {
    const TableClient client = machine.table(table);
    for (int stage = 0; stage < 2; ++stage) {
      client.catalog.store.write([&](sql::Session& session) {
        session.execute(
            "UPDATE objects SET uploaded_ms = uploaded_ms - ?2, marked_ms = marked_ms - ?2 WHERE owner = ?1",
            {client.table.id, 4 * day_ms});
      });
      maintenance::sweep(job_on(client));
    }
  };
  return {"sweep " + table, run, erases_each(at(table, ""), loose), false};
}

Operation back_up() {
  const auto run = [](Machine& machine) {
    catalog::Catalog& catalog = machine.server().catalog;
    const recovery::Mirrored copy =
        recovery::back_up(catalog, storage::Folder(machine.data_folder()), machine.backup_folder(), [](auto, auto) {});
    if (!copy.damage.empty()) fail(ErrorKind::corrupt, "{}", copy.damage.front().problem);
  };
  return {"back up", run, {copies_tables("", "backup/")}, false};
}

Operation restore_backup() {
  const auto run = [](Machine& machine) {
    const recovery::Mirrored copy =
        recovery::restore(machine.backup_folder(), machine.restored_folder(), [](auto, auto) {});
    if (!copy.damage.empty()) fail(ErrorKind::corrupt, "{}", copy.damage.front().problem);
  };
  return {"restore the backup", run, {copies_tables("backup/", "restored/")}, false};
}

}  // namespace nilas::crash
