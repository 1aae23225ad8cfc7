#include "storage/postgres/channel.h"

#include <array>
#include <thread>

#include <poll.h>
#include <sys/eventfd.h>

#include "base/descriptor.h"
#include "base/encoding.h"
#include "base/error.h"
#include "base/log.h"
#include "storage/postgres/session.h"

namespace nilas::storage {
namespace {

constexpr std::size_t most_unsent = 10'000;
constexpr int channel_tick_ms = 1000;

class PostgresChannel final : public Channel {
 public:
  PostgresChannel(std::string url, Listener listener)
      : session_(std::move(url), sql::PostgresSession::Use::transactions),
        listener_(std::move(listener)),
        thread_([this](const std::stop_token& stop) { run(stop); }) {}

  void send(std::string message) override {
    const std::scoped_lock lock(mutex_);
    if (unsent_.size() < most_unsent && (unsent_.empty() || unsent_.back() != message))
      unsent_.push_back(std::move(message));
    wake();
  }

 private:
  void wake() const { ::eventfd_write(waker_.get(), 1); }

  void run(const std::stop_token& stop) {
    const std::stop_callback on_stop(stop, [this] { wake(); });
    for (std::int64_t ticked_ms = 0; !stop.stop_requested();) {
      try {
        exchange();
      } catch (const Error& error) {
        log::at(log::Level::debug, "Other servers cannot be heard for now. {}", error.what());
        session_.reset();
        is_listening_ = false;
      }
      std::array<pollfd, 2> waited{{{waker_.get(), POLLIN, 0}, {is_listening_ ? session_.socket() : -1, POLLIN, 0}}};
      ::poll(waited.data(), waited.size(), channel_tick_ms);
      eventfd_t wakes = 0;
      ::eventfd_read(waker_.get(), &wakes);
      if (now_ms() - ticked_ms < channel_tick_ms) continue;
      ticked_ms = now_ms();
      listener_.tick();
    }
  }

  void exchange() {
    std::vector<std::string> messages;
    {
      const std::scoped_lock lock(mutex_);
      messages.swap(unsent_);
    }
    if (!std::exchange(is_listening_, true)) session_.execute_script("SET synchronous_commit = off; LISTEN nilas");
    // In hex, since the database's encoding may lack some characters.
    for (const std::string& message : messages)
      session_.execute("SELECT pg_notify('nilas', encode(?1, 'hex'))", {message});
    session_.settle();
    for (const std::string& hex : session_.take_notifications()) listener_.receive(from_hex(hex).value_or(""));
  }

  sql::PostgresSession session_;
  Listener listener_;
  bool is_listening_ = false;
  Descriptor waker_{::eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK)};
  std::mutex mutex_;
  std::vector<std::string> unsent_;
  std::jthread thread_;
};

}  // namespace

std::unique_ptr<Channel> open_postgres_channel(std::string url, Channel::Listener listener) {
  return std::make_unique<PostgresChannel>(std::move(url), std::move(listener));
}

}  // namespace nilas::storage
