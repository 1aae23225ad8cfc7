#include "catalog/view_commit.h"

#include "base/error.h"
#include "base/text.h"
#include "catalog/entry_rows.h"
#include "catalog/publish.h"

namespace nilas::catalog {

Loaded commit_view(Catalog& catalog, const access::Origin& origin, const Entry& view,
                   std::span<const iceberg::ViewRequirement> requirements, std::vector<iceberg::ViewUpdate> updates) {
  std::erase_if(updates, [](const auto& update) { return std::holds_alternative<iceberg::SetLocation>(update); });
  const TableTurn turn(catalog, view.id);
  Draft draft;
  until_published([&] {
    const Loaded now = load(catalog, catalog.store.read([&](sql::Session& session) { return reread(session, view); }));
    const iceberg::ViewMetadata& before = now.metadata->view();
    iceberg::check(requirements, before);
    draft = {.entry = now.entry, .metadata = now.metadata};
    if (std::optional<iceberg::ViewMetadata> after = iceberg::apply(before, updates, now_ms())) {
      if (!equals_ignoring_case(after->uuid, before.uuid)) refuse("A view's UUID cannot be changed");
      draft.write(std::move(*after));
    }
    return publish(catalog, {&draft, 1}, [&](sql::Session& session) { origin.record(session, view.id); });
  });
  return {std::move(draft.entry), std::move(draft.metadata)};
}

}  // namespace nilas::catalog
