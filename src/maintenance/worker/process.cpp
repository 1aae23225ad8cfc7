#include "maintenance/worker/process.h"

#include <algorithm>
#include <array>
#include <chrono>
#include <csignal>
#include <cstring>
#include <filesystem>

#include <fcntl.h>
#include <fmt/format.h>
#include <poll.h>
#include <spawn.h>
#include <sys/wait.h>

#include "base/error.h"
#include "base/limits.h"
#include "base/text.h"

namespace nilas::maintenance {
namespace {

constexpr int watch_every_ms = 50;
constexpr std::size_t quoted_log_bytes = 400;
constexpr const char* log_file = "log";

/// A child process, which is killed unless it has been waited for.
class Child {
 public:
  Child(const std::string& program, const storage::Folder& scratch, int output) {
    std::array<std::string, 4> words{program, std::string(protocol::version), scratch.path(),
                                     std::to_string(::getpid())};
    const std::array<char*, 5> arguments{words[0].data(), words[1].data(), words[2].data(), words[3].data(), nullptr};
    const std::array<char*, 1> environment{};
    const std::string log = scratch.path() + '/' + log_file;

    posix_spawn_file_actions_t files;
    posix_spawn_file_actions_init(&files);
    posix_spawn_file_actions_adddup2(&files, output, STDOUT_FILENO);
    posix_spawn_file_actions_addopen(&files, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    posix_spawn_file_actions_addopen(&files, STDERR_FILENO, log.c_str(), O_WRONLY | O_CREAT, 0600);
    // The server opens its own to be closed here, but may have been started with others.
    for (const std::string& name : storage::Folder("/proc/self/fd").names()) {
      if (const int file = std::stoi(name); file > STDERR_FILENO) posix_spawn_file_actions_addclose(&files, file);
    }
    // In a process group of its own, a terminal's interrupt reaches the server alone. The server blocks some signals.
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    sigset_t none;
    sigemptyset(&none);
    posix_spawnattr_setsigmask(&attributes, &none);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGMASK);
    const int error = ::posix_spawn(&id_, program.c_str(), &files, &attributes, arguments.data(), environment.data());
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&files);
    errno = error;
    if (error != 0) fail_errno("start", program);
  }
  Child(const Child&) = delete;
  Child& operator=(const Child&) = delete;

  ~Child() {
    if (id_ == 0) return;
    ::kill(id_, SIGKILL);
    wait();
  }

  int wait() {
    int status = 0;
    while (::waitpid(id_, &status, 0) < 0 && errno == EINTR) {
    }
    id_ = 0;
    return status;
  }

  /// What is resident, less the pages of files, such as its libraries, which the kernel can take back.
  [[nodiscard]] std::int64_t memory_bytes() const {
    const Descriptor file(::open(fmt::format("/proc/{}/statm", id_).c_str(), O_RDONLY | O_CLOEXEC));
    std::array<char, 128> text{};
    if (!file || ::read(file.get(), text.data(), text.size() - 1) <= 0) return 0;
    const std::vector<std::string_view> pages = split(text.data(), ' ');
    return (parse_integer(pages.at(1)).value_or(0) - parse_integer(pages.at(2)).value_or(0)) * ::getpagesize();
  }

 private:
  pid_t id_ = 0;
};

/// Which files the worker is at.
class Whereabouts {
 public:
  void opened(const std::string& uri) { open_.push_back(last_ = uri); }

  void closed(const std::string& uri) {
    if (const auto found = std::ranges::find(open_, uri); found != open_.end()) open_.erase(found);
  }

  [[nodiscard]] std::string clause() const {
    if (!open_.empty()) return "while it read " + join(open_, " and ");
    return last_.empty() ? "before it read any file" : "after it read " + last_;
  }

 private:
  std::vector<std::string> open_;
  std::string last_;
};

/// Waits a moment for more bytes. False at their end.
bool receive(int from, std::string& received) {
  pollfd wanted{.fd = from, .events = POLLIN};
  if (::poll(&wanted, 1, watch_every_ms) <= 0) return true;
  std::array<char, 16 * limits::kib> bytes{};
  const ssize_t count = ::read(from, bytes.data(), bytes.size());
  if (count < 0) fail_errno("read from", "the worker");
  received.append(bytes.data(), count);
  return count > 0;
}

void dispatch(protocol::Event& event, Whereabouts& whereabouts, const std::function<void(protocol::Event&)>& handle) {
  if (const auto* failed = std::get_if<protocol::Failed>(&event)) {
    throw Error(static_cast<ErrorKind>(failed->error_kind), printable(failed->message));
  }
  if (const auto* opened = std::get_if<protocol::Opened>(&event)) {
    whereabouts.opened(opened->uri);
  } else if (const auto* closed = std::get_if<protocol::Closed>(&event)) {
    whereabouts.closed(closed->uri);
  } else {
    handle(event);
  }
}

[[noreturn]] void fail_ended(int status, const Whereabouts& whereabouts, const storage::Folder& scratch) {
  const std::string how = WIFSIGNALED(status) ? fmt::format("was killed by signal {}", WTERMSIG(status))
                                              : fmt::format("ended with status {}", WEXITSTATUS(status));
  const std::string log = scratch.read_file(log_file).value_or("").substr(0, quoted_log_bytes);
  fail(ErrorKind::internal, "The worker {} {}{}{}", how, whereabouts.clause(), log.empty() ? "" : ": ",
       printable(trim(log)));
}

}  // namespace

std::string worker_program() {
  return std::filesystem::read_symlink("/proc/self/exe").replace_filename("nilas-worker");
}

void run_worker(const std::string& program, const storage::Folder& scratch, const protocol::Request& request,
                const std::stop_token& stop, const std::function<void(protocol::Event&)>& handle) {
  scratch.create_file(protocol::request_file).append(encode(request));
  std::array<int, 2> ends{};
  if (::pipe2(ends.data(), O_CLOEXEC) != 0) fail_errno("make a pipe to", "the worker");
  const Descriptor events(ends[0]);
  Child child(program, scratch, Descriptor(ends[1]).get());

  Whereabouts whereabouts;
  std::string received;
  auto next_watch = std::chrono::steady_clock::now();
  while (receive(events.get(), received)) {
    std::string_view left = received;
    while (std::optional<protocol::Event> event = protocol::take_event(left)) dispatch(*event, whereabouts, handle);
    received.erase(0, received.size() - left.size());

    if (stop.stop_requested()) fail(ErrorKind::overloaded, "The server is stopping");
    if (std::chrono::steady_clock::now() < next_watch) continue;
    next_watch = std::chrono::steady_clock::now() + std::chrono::milliseconds(watch_every_ms);
    if (child.memory_bytes() > request.memory_bytes) {
      fail(ErrorKind::too_large, "The worker needed more than its {} MiB of memory {}; raise --worker-memory",
           request.memory_bytes / limits::mib, whereabouts.clause());
    }
  }
  if (const int status = child.wait(); status != 0) fail_ended(status, whereabouts, scratch);
  scratch.remove(protocol::request_file);
}

}  // namespace nilas::maintenance
