// What most files include. `./dev lint` parses it once, which is most of what clang-tidy would spend on each.
#include <algorithm>
#include <array>
#include <chrono>
#include <condition_variable>
#include <filesystem>
#include <functional>
#include <list>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <ranges>
#include <set>
#include <span>
#include <string>
#include <thread>
#include <unordered_map>
#include <unordered_set>
#include <variant>
#include <vector>

#include <boost/json/value.hpp>
#include <fmt/format.h>
#include <fmt/ranges.h>

#ifdef GTEST_LINKED_AS_SHARED_LIBRARY
#include <gmock/gmock.h>
#endif
