#include "api/metrics.h"

#include <fstream>

#include <prometheus/counter.h>
#include <prometheus/gauge.h>
#include <prometheus/histogram.h>
#include <prometheus/registry.h>
#include <prometheus/text_serializer.h>
#include <sys/resource.h>

#include "access/authenticate.h"
#include "api/admin/protocol.h"
#include "storage/folder.h"

namespace nilas::api {
namespace {

class Gauges {
 public:
  void add(const std::string& name, const std::string& help, std::int64_t value) {
    prometheus::BuildGauge().Name(name).Help(help).Register(registry).Add({}).Set(static_cast<double>(value));
  }

  /// The statement gives a label and a number in each row.
  void add_rows(catalog::Catalog& catalog, const std::string& name, const std::string& help, const std::string& label,
                std::string_view statement) {
    auto& family = prometheus::BuildGauge().Name(name).Help(help).Register(registry);
    catalog.store.read([&](sql::Session& session) {
      session.each(statement, {}, [&](sql::Row& row) {
        prometheus::Gauge& gauge = family.Add({{label, row.text()}});
        gauge.Set(static_cast<double>(row.integer()));
      });
    });
  }

  prometheus::Registry registry;
};

void add_process(Gauges& gauges) {
  std::int64_t pages = 0;
  std::ifstream("/proc/self/statm") >> pages >> pages;
  rlimit files{};
  ::getrlimit(RLIMIT_NOFILE, &files);
  const storage::Folder self("/proc/self");
  gauges.add("process_resident_memory_bytes", "Memory in use", pages * ::sysconf(_SC_PAGESIZE));
  gauges.add("process_open_fds", "Open files and connections", std::ssize(self.names("fd")));
  gauges.add("process_max_fds", "The most that may be open", static_cast<std::int64_t>(files.rlim_cur));
}

void add_catalog(Gauges& gauges, catalog::Catalog& catalog) {
  if (!catalog.objects.is_remote()) {
    const storage::Space space = catalog.objects.space();
    gauges.add("nilas_disk_free_bytes", "Free space on the disk of the data directory", space.free_bytes);
    gauges.add("nilas_disk_size_bytes", "The size of that disk", space.total_bytes);
  }
  gauges.add_rows(catalog, "nilas_tables", "Tables and views", "state",
                  "SELECT state, COUNT(*) FROM entries GROUP BY state");
  gauges.add_rows(catalog, "nilas_maintenance_failing", "Tables whose last run of a job failed", "job",
                  "SELECT job, SUM(CASE WHEN failures > 0 THEN 1 ELSE 0 END) FROM maintenance_jobs GROUP BY job");
  gauges.add_rows(catalog, "nilas_maintenance_running", "Runs under way", "job",
                  "SELECT job, CAST(SUM(running) AS BIGINT) FROM maintenance_jobs GROUP BY job");
}

access::Caller authenticate_scraper(Call& call) {
  const std::string key = access::basic_credentials(call.request);
  if (const std::size_t colon = key.find(':'); colon != std::string::npos) {
    return access::authenticate_secret(call.services.directory, key.substr(0, colon), key.substr(colon + 1));
  }
  if (!call.request.header("authorization")) {
    fail(ErrorKind::unauthenticated, "Send an access key's id and secret as the name and password (basic_auth)");
  }
  static const Protocol admin = admin::protocol();
  return access::authenticate_call(call.services.directory, call.request, admin.signing_names,
                                   [&] { return std::string_view(call.body()); });
}

http::Response get_metrics(Call& call) {
  return http::text_response(200, "text/plain; version=0.0.4", call.services.metrics.text(call.catalog));
}

}  // namespace

struct Metrics::State {
  prometheus::Registry registry;
  prometheus::Family<prometheus::Histogram>& durations =
      prometheus::BuildHistogram()
          .Name("nilas_request_seconds")
          .Help("Time from a request's head to the start of its reply")
          .Register(registry);
  prometheus::Family<prometheus::Counter>& errors = prometheus::BuildCounter()
                                                        .Name("nilas_request_errors_total")
                                                        .Help("Replies with a status from 400 up")
                                                        .Register(registry);
  prometheus::Counter& damaged_reads = prometheus::BuildCounter()
                                           .Name("nilas_damaged_reads_total")
                                           .Help("Requests that met a damaged or missing file")
                                           .Register(registry)
                                           .Add({});
  std::mutex mutex;
  /// By operation. The family's own look-up copies its labels and buckets each time.
  std::unordered_map<std::string_view, prometheus::Histogram*> by_action;
};

Metrics::Metrics() : state_(std::make_unique<State>()) {
  prometheus::BuildGauge()
      .Name("process_start_time_seconds")
      .Help("When the server started")
      .Register(state_->registry)
      .Add({})
      .SetToCurrentTime();
}

Metrics::~Metrics() = default;

void Metrics::count_request(const Exchange& exchange, int status) {
  const std::string_view action = exchange.action_name();
  const std::chrono::duration<double> taken = std::chrono::steady_clock::now() - exchange.began;
  if (status >= 400)
    state_->errors.Add({{"operation", std::string(action)}, {"status", std::to_string(status)}}).Increment();
  const std::scoped_lock lock(state_->mutex);
  prometheus::Histogram*& histogram = state_->by_action[action];
  if (histogram == nullptr) {
    const prometheus::Histogram::BucketBoundaries seconds{0.0005, 0.002, 0.01, 0.05, 0.25, 1, 5, 30};
    histogram = &state_->durations.Add({{"operation", std::string(action)}}, seconds);
  }
  histogram->Observe(taken.count());
}

void Metrics::count_damaged_read() {
  state_->damaged_reads.Increment();
}

std::string Metrics::text(catalog::Catalog& catalog) {
  Gauges gauges;
  add_process(gauges);
  add_catalog(gauges, catalog);
  std::vector<prometheus::MetricFamily> families = state_->registry.Collect();
  families.append_range(gauges.registry.Collect());
  return prometheus::TextSerializer().Serialize(families);
}

Protocol metrics_protocol() {
  return {.routes = {{"GET", "/metrics", "GetMetrics", get_metrics}},
          .render_error = admin::protocol().render_error,
          .authenticate = authenticate_scraper};
}

}  // namespace nilas::api
