#include "maintenance/compaction/relay.h"

#include <algorithm>

#include "base/clock.h"
#include "base/error.h"
#include "base/ids.h"
#include "base/log.h"

namespace nilas::maintenance {
namespace {

constexpr std::int64_t watch_remembered_ms = 4 * second_ms;
/// A server that does not answer holds no writer up for longer.
constexpr std::chrono::milliseconds answer_wait{250};

std::string sign_message(const Sign& sign, std::string_view ticket) {
  return to_text(json::object{{"table", sign.table_id},
                              {"sign", std::to_underlying(sign.kind)},
                              {"path", sign.path},
                              {"client", sign.client},
                              {"commit", std::to_underlying(sign.commit)},
                              {"ticket", ticket}});
}

}  // namespace

Relay::Relay(storage::CatalogStore& store, Host host) : host_(std::move(host)) {
  // The channel's thread may call at once.
  const std::scoped_lock lock(mutex_);
  channel_ = store.open_channel({[this](std::string_view message) { receive(message); }, [this] { tick(); }});
}

void Relay::announce(std::string_view table_id, bool is_watched) {
  channel_->send(to_text(json::object{{"table", table_id}, {"watched", is_watched}}));
}

bool Relay::is_watched_elsewhere(std::string_view table_id) {
  const std::scoped_lock lock(mutex_);
  return elsewhere_.contains(table_id);
}

void Relay::send(const Sign& sign) {
  channel_->send(sign_message(sign, ""));
}

bool Relay::send_and_wait(const Sign& sign, std::chrono::seconds longest) {
  std::unique_lock lock(mutex_);
  const auto ticket = tickets_.try_emplace(random_uuid()).first;
  channel_->send(sign_message(sign, ticket->first));
  const auto is_over = [&] { return !elsewhere_.contains(sign.table_id); };
  changed_.wait_for(lock, answer_wait, [&] { return ticket->second || is_over(); });
  const bool rides = tickets_.extract(ticket).mapped().value_or(false);
  if (rides) changed_.wait_for(lock, longest, is_over);
  return rides || is_over();
}

void Relay::receive(std::string_view message) {
  try {
    const json::value value = parse_json(message, "Another server's message");
    JsonFields fields(value, "another server's message");
    const auto text = [&](std::string_view name) { return fields.optional<std::string>(name).value_or(""); };
    const std::string table = text("table");
    const std::string ticket = text("ticket");
    if (const std::optional<std::int32_t> kind = fields.optional<std::int32_t>("sign")) {
      const bool rides = host_.receive({static_cast<Sign::Kind>(*kind), table, text("path"), text("client"),
                                        static_cast<CommitKind>(fields.required<std::int32_t>("commit"))});
      if (!ticket.empty() && std::ranges::contains(host_.watched_tables(), table))
        channel_->send(to_text(json::object{{"ticket", ticket}, {"rides", rides}}));
      return;
    }
    const std::scoped_lock lock(mutex_);
    if (const auto waiting = tickets_.find(ticket); waiting != tickets_.end())
      waiting->second = fields.required<bool>("rides");
    if (const std::optional<bool> watched = fields.optional<bool>("watched")) {
      elsewhere_.erase(table);
      if (*watched) elsewhere_[table] = now_ms();
    }
    changed_.notify_all();
  } catch (const Error& error) {
    log::at(log::Level::debug, "{}", error.what());
  }
}

void Relay::tick() {
  const std::vector<std::string> watched = host_.watched_tables();
  const std::scoped_lock lock(mutex_);
  for (const std::string& table : watched) announce(table, true);
  std::erase_if(elsewhere_, [](const auto& watch) { return now_ms() - watch.second > watch_remembered_ms; });
  changed_.notify_all();
}

}  // namespace nilas::maintenance
