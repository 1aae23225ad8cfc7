#include "catalog/commit.h"

#include <algorithm>
#include <map>
#include <set>

#include "access/grants.h"
#include "base/error.h"

namespace nilas::catalog {

struct QueuedCommit {
  const access::Origin* origin;
  const TableChange* change;
  Loaded result;
  std::exception_ptr failure;
};

namespace {

using Batch = std::span<QueuedCommit* const>;

void hand_to_creator(sql::Session& session, const access::Origin& origin, const Entry& entry) {
  access::grant_to_creator(session, *origin.caller, entry.resource(), access::entry_editor);
}

/// False when the swap was lost, so that every commit must be checked again.
bool try_batch(Catalog& catalog, Batch batch) {
  TableDraft table(catalog, batch.front()->change->table);
  std::vector<QueuedCommit*> accepted;
  for (QueuedCommit* commit : batch) {
    try {
      table.apply(*commit->change);
      commit->failure = nullptr;
      accepted.push_back(commit);
    } catch (const Error&) {
      commit->failure = std::current_exception();
    }
  }
  if (accepted.empty()) return true;

  const bool creates = table.creates();
  Draft draft = std::move(table).finish();
  const bool published = publish(catalog, {&draft, 1}, [&](sql::Session& session) {
    if (creates) hand_to_creator(session, *accepted.front()->origin, draft.entry);
    for (const QueuedCommit* commit : accepted) commit->origin->record(session, draft.entry.id);
  });
  for (QueuedCommit* commit : accepted) commit->result = {draft.entry, draft.metadata};
  return published;
}

/// Whether the shared write failed for a reason that may be one commit's alone.
bool may_be_one_commits_fault(const std::exception_ptr& failure) {
  try {
    std::rethrow_exception(failure);
  } catch (const Error& error) {
    return error.kind() == ErrorKind::invalid || error.kind() == ErrorKind::already_exists;
  } catch (const std::exception&) {
    return false;
  }
}

std::exception_ptr run_together(Catalog& catalog, Batch batch) {
  try {
    until_published([&] { return try_batch(catalog, batch); });
    return nullptr;
  } catch (const std::exception&) {
    for (QueuedCommit* commit : batch) commit->failure = std::current_exception();
    return std::current_exception();
  }
}

void run_batch(Catalog& catalog, Batch batch) {
  const std::exception_ptr failure = run_together(catalog, batch);
  if (!failure || batch.size() == 1 || !may_be_one_commits_fault(failure)) return;
  for (QueuedCommit* const& commit : batch) run_together(catalog, {&commit, 1});
}

}  // namespace

Loaded commit_table(Catalog& catalog, const access::Origin& origin, const TableChange& change) {
  QueuedCommit commit{.origin = &origin, .change = &change};
  const std::shared_ptr<CommitLane> lane = catalog.lanes.get(change.table.id);
  lane->queue.submit(commit, [&](Batch batch) {
    const TableTurn turn(catalog, change.table.id);
    run_batch(catalog, batch);
  });
  if (commit.failure) std::rethrow_exception(commit.failure);
  return std::move(commit.result);
}

void commit_tables(Catalog& catalog, const access::Origin& origin, std::span<const TableChange> changes) {
  // Taken in order of id, so that two transactions cannot wait for each other.
  std::set<std::string> ids;
  for (const TableChange& change : changes) ids.insert(change.table.id);
  std::vector<TableTurn> turns;
  turns.reserve(ids.size());
  for (const std::string& id : ids) turns.emplace_back(catalog, id);

  until_published([&] {
    std::map<std::string, TableDraft> tables;
    for (const TableChange& change : changes) {
      tables.try_emplace(change.table.id, catalog, change.table).first->second.apply(change);
    }
    std::vector<Draft> drafts;
    std::vector<Entry> created;
    for (auto& [id, table] : tables) {
      const bool creates = table.creates();
      drafts.push_back(std::move(table).finish());
      if (creates) created.push_back(drafts.back().entry);
    }
    return publish(catalog, drafts, [&](sql::Session& session) {
      for (const Entry& entry : created) hand_to_creator(session, origin, entry);
      origin.record(session, "");
    });
  });
}

}  // namespace nilas::catalog
