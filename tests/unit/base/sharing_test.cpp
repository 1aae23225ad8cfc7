#include <atomic>
#include <thread>

#include <gtest/gtest.h>

#include "base/batcher.h"
#include "base/keyed.h"
#include "base/lru_cache.h"

namespace nilas {
namespace {

TEST(Batcher, RunsEachJobOnceBeforeItsSubmitReturnsAndOneBatchAtATime) {
  Batcher<int> batcher;
  std::atomic<int> running = 0;
  std::atomic<bool> shared = false;
  const auto run = [&](std::span<int* const> batch) {
    EXPECT_EQ(++running, 1);
    for (int* times_run : batch) ++*times_run;
    if (batch.size() > 1) shared = true;
    std::this_thread::yield();
    --running;
  };
  std::vector<std::jthread> threads;
  threads.reserve(8);
  for (int i = 0; i < 8; ++i) {
    threads.emplace_back([&] {
      for (int turn = 0; turn < 200 || !shared; ++turn) {
        int times_run = 0;
        batcher.submit(times_run, run);
        EXPECT_EQ(times_run, 1);
      }
    });
  }
}

TEST(LruCache, EvictsWhatWasUsedLeastRecently) {
  LruCache<int> cache(10);
  cache.put("a", std::make_shared<int>(1), 4);
  cache.put("b", std::make_shared<int>(2), 4);
  const std::shared_ptr<const int> held = cache.find("b");
  cache.find("a");
  cache.put("c", std::make_shared<int>(3), 4);
  EXPECT_TRUE(cache.find("a") && cache.find("c"));
  EXPECT_FALSE(cache.find("b"));
  EXPECT_EQ(*held, 2);
}

TEST(LruCache, AReplacedValueGivesUpItsWeight) {
  LruCache<int> cache(10);
  cache.put("other", std::make_shared<int>(0), 5);
  for (int i = 1; i <= 3; ++i) cache.put("a", std::make_shared<int>(i), 5);
  EXPECT_TRUE(cache.find("other"));
  EXPECT_EQ(*cache.find("a"), 3);
}

TEST(LruCache, AnErasedValueGivesUpItsWeight) {
  LruCache<int> cache(10);
  cache.put("other", std::make_shared<int>(0), 5);
  cache.put("a", std::make_shared<int>(1), 5);
  cache.erase("a");
  cache.erase("absent");
  EXPECT_FALSE(cache.find("a"));
  cache.put("b", std::make_shared<int>(2), 5);
  EXPECT_TRUE(cache.find("other"));
}

TEST(LruCache, KeepsAValueThatIsOverTheCapacityUntilTheNextComes) {
  LruCache<int> cache(10);
  cache.put("huge", std::make_shared<int>(1), 99);
  EXPECT_TRUE(cache.find("huge"));
  cache.put("small", std::make_shared<int>(2), 1);
  EXPECT_FALSE(cache.find("huge"));
}

TEST(Keyed, AValueLastsAsLongAsItHasAUser) {
  Keyed<int> values;
  std::shared_ptr<int> first = values.get("a");
  *values.get("a") = 7;
  EXPECT_EQ(*first, 7);
  EXPECT_EQ(*values.get("b"), 0);
  first.reset();
  EXPECT_EQ(*values.get("a"), 0);
}

}  // namespace
}  // namespace nilas
