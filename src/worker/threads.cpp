#include "worker/threads.h"

#include <atomic>
#include <condition_variable>
#include <deque>
#include <mutex>
#include <optional>
#include <thread>
#include <variant>

namespace nilas::worker {
namespace {

struct EndOfIndex {};
using Item = std::variant<Batch, EndOfIndex, std::exception_ptr>;

/// Unwinds a producer whose consumer has gone.
struct Abandoned {};

/// From one producer to the consumer.
class Channel {
 public:
  void push(Item item, std::size_t most_bytes, const std::stop_token& stop) {
    const auto* batch = std::get_if<Batch>(&item);
    const std::size_t bytes = batch != nullptr ? batch->memory_bytes() : 0;
    std::unique_lock held(mutex_);
    changed_.wait(held, stop, [&] { return bytes_ < most_bytes; });
    if (stop.stop_requested()) throw Abandoned();
    items_.emplace_back(std::move(item), bytes);
    bytes_ += bytes;
    changed_.notify_all();
  }

  Item pop() {
    std::unique_lock held(mutex_);
    changed_.wait(held, [&] { return !items_.empty(); });
    auto [item, bytes] = std::move(items_.front());
    items_.pop_front();
    bytes_ -= bytes;
    changed_.notify_all();
    return std::move(item);
  }

 private:
  std::mutex mutex_;
  std::condition_variable_any changed_;
  std::deque<std::pair<Item, std::size_t>> items_;
  std::size_t bytes_ = 0;
};

}  // namespace

void produce_in_order(std::size_t count, std::size_t threads, std::size_t ahead_bytes,
                      const std::function<void(std::size_t, const BatchSink&)>& produce, const BatchSink& consume) {
  std::vector<Channel> channels(std::min(threads, count));
  const auto run = [&](const std::stop_token& stop, std::size_t first) {
    const auto send = [&](Item item) { channels[first].push(std::move(item), ahead_bytes, stop); };
    try {
      try {
        for (std::size_t index = first; index < count; index += channels.size()) {
          produce(index, send);
          send(EndOfIndex());
        }
      } catch (const std::exception&) {
        send(std::current_exception());
      }
    } catch (const Abandoned&) {
      return;
    }
  };
  std::vector<std::jthread> producers;
  while (producers.size() < channels.size()) producers.emplace_back(run, producers.size());

  for (std::size_t index = 0; index < count;) {
    Item item = channels[index % channels.size()].pop();
    if (const auto* failure = std::get_if<std::exception_ptr>(&item)) std::rethrow_exception(*failure);
    if (auto* batch = std::get_if<Batch>(&item)) {
      consume(std::move(*batch));
    } else {
      ++index;
    }
  }
}

}  // namespace nilas::worker
