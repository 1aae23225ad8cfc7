#include <csignal>
#include <cstdio>
#include <thread>

#include <fmt/format.h>
#include <malloc.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>

#include "base/error.h"
#include "storage/local_object_store.h"
#include "storage/s3/store.h"
#include "worker/carry_over.h"
#include "worker/deletes/relocate.h"
#include "worker/preview.h"
#include "worker/rewrite.h"

namespace nilas::worker {
namespace {

constexpr std::size_t most_threads = 8;
constexpr std::size_t bytes_per_thread = 128 * limits::mib;

/// Threads that start later inherit both priorities. A system that refuses them still gets its compaction.
void give_way() {
  constexpr int niceness = 10;
  constexpr int this_thread = 1;
  constexpr int last_of_best_effort = (2 << 13) | 7;
  ::setpriority(PRIO_PROCESS, 0, niceness);
  ::syscall(SYS_ioprio_set, this_thread, 0, last_of_best_effort);
}

Budget budget_for(std::size_t bytes) {
  const std::size_t affordable = std::clamp<std::size_t>(bytes / bytes_per_thread, 2, most_threads);
  return {bytes, std::clamp<std::size_t>(std::thread::hardware_concurrency(), 1, affordable)};
}

/// By default each page buffer and compressor would be mapped afresh, and faulted in.
void keep_freed_memory(const Budget& budget) {
  // NOLINTBEGIN(concurrency-mt-unsafe): there is one thread so far.
  ::mallopt(M_MMAP_THRESHOLD, static_cast<int>(budget.batch_bytes()));
  ::mallopt(M_TRIM_THRESHOLD, static_cast<int>(8 * budget.batch_bytes()));
  // NOLINTEND(concurrency-mt-unsafe)
}

bool is_rewrite(const protocol::Request& request) {
  return request.task != protocol::Task::carry_over && request.task != protocol::Task::preview &&
         request.task != protocol::Task::relocate;
}

protocol::GroupEnded work_on(const Context& context, const Layout& layout, protocol::Request& request,
                             const protocol::Group& group) {
  std::optional<Inputs> inputs;
  try {
    inputs.emplace(context, group);
    switch (request.task) {
      case protocol::Task::carry_over: carry_over(*inputs, layout); break;
      case protocol::Task::preview: preview(*inputs, request.rows); break;
      case protocol::Task::relocate: relocate_deletes(context, layout, group.deletes.at(0), request.relocation); break;
      default: rewrite(*inputs, layout, request);
    }
    return {};
  } catch (const Error& error) {
    if (error.kind() != ErrorKind::unsupported) throw;
    protocol::GroupEnded ended{error.what()};
    if (is_rewrite(request) && inputs) ended.unfit_inputs = inputs->find_unfit(layout.leaves);
    if (ended.unfit_inputs.size() > 1) {
      *ended.left_alone += fmt::format(" In all, {} files of its partition cannot.", ended.unfit_inputs.size());
    }
    return ended;
  }
}

std::unique_ptr<storage::ObjectStore> open_store(const protocol::Request& request) {
  if (request.storage_service) return std::make_unique<storage::S3ObjectStore>(*request.storage_service);
  return std::make_unique<storage::LocalObjectStore>(storage::Folder(request.storage_folder));
}

void work(const std::string& scratch_folder) {
  protocol::Request request =
      protocol::decode_request(storage::Folder(scratch_folder).read_file(protocol::request_file).value_or(""));
  if (is_rewrite(request)) give_way();
  const std::unique_ptr<storage::ObjectStore> store = open_store(request);
  const Context context{*store, scratch_folder, iceberg::parse_table_metadata(parse_json(request.table, "The table")),
                        budget_for(request.memory_bytes)};
  keep_freed_memory(context.budget);
  const Layout layout(context.table,
                      is_rewrite(request) ? iceberg::FileContent::data : iceberg::FileContent::position_deletes);

  for (const protocol::Group& group : request.groups) report(work_on(context, layout, request, group));
}

int run(std::span<char*> arguments) {
  if (arguments.size() != 4 || arguments[1] != protocol::version) {
    fmt::println(stderr, "nilas-worker is started by the `nilas serve` of its own release. After an upgrade, restart.");
    return EXIT_FAILURE;
  }
  // The server may have died before this was asked for.
  if (::prctl(PR_SET_PDEATHSIG, SIGKILL) != 0 || std::to_string(::getppid()) != arguments[3]) return EXIT_FAILURE;
  // The table's rows stay out of core files.
  const rlimit no_core{};
  ::setrlimit(RLIMIT_CORE, &no_core);
  try {
    work(arguments[2]);
    return EXIT_SUCCESS;
  } catch (const std::exception& error) {
    const auto* ours = dynamic_cast<const Error*>(&error);
    report(protocol::Failed{std::to_underlying(ours != nullptr ? ours->kind() : ErrorKind::internal), error.what()});
    return EXIT_FAILURE;
  }
}

}  // namespace
}  // namespace nilas::worker

int main(int count, char** arguments) {
  return nilas::worker::run({arguments, static_cast<std::size_t>(count)});
}
