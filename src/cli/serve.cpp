#include "cli/serve.h"

#include <csignal>
#include <filesystem>

#include <fmt/format.h>
#include <sys/resource.h>
#include <sys/stat.h>

#include "api/front_door.h"
#include "api/hive/server.h"
#include "api/metrics.h"
#include "base/log.h"
#include "base/sizes.h"
#include "base/text.h"
#include "catalog/commit_line.h"
#include "catalog/names.h"
#include "cli/first_start.h"
#include "cli/local_files.h"
#include "cli/stores.h"
#include "http/server.h"
#include "maintenance/compaction/traffic.h"
#include "maintenance/housekeeper.h"
#include "maintenance/scheduler.h"
#include "maintenance/worker/process.h"
#include "maintenance/worker/rewrite.h"

namespace nilas::cli {
namespace {

constexpr std::int64_t least_worker_memory_bytes = 16 * limits::mib;

log::Level parse_log_level(std::string_view text) {
  const std::string name = to_lower(text);
  if (name == "debug") return log::Level::debug;
  if (name == "info") return log::Level::info;
  if (name == "warning" || name == "warn") return log::Level::warning;
  if (name != "error") refuse("--log-level must be debug, info, warning or error, not '{}'", text);
  return log::Level::error;
}

log::Format parse_log_format(std::string_view text) {
  const std::string name = to_lower(text);
  if (name != "logfmt" && name != "json") refuse("--log-format must be logfmt or json, not '{}'", text);
  return name == "json" ? log::Format::json : log::Format::logfmt;
}

std::string parse_public_url(std::string_view text) {
  std::string url = to_lower(trim(text));
  if (url.ends_with('/')) url.pop_back();
  const std::vector<std::string_view> parts = split(url, '/');
  if (parts.size() != 3 || (parts[0] != "http:" && parts[0] != "https:") || !parts[1].empty() || parts[2].empty()) {
    refuse("--public-url must be like https://nilas.example.com or http://10.0.0.5:8181, with no path, not '{}'", text);
  }
  return url;
}

api::Settings api_settings(const Arguments& arguments) {
  api::Settings settings{.vended_ms =
                             parse_duration(arguments.value("--credential-lifetime"), "--credential-lifetime")};
  if (settings.vended_ms == 0) refuse("--credential-lifetime must be more than 0");
  for (const std::string& url : arguments.values("--public-url")) settings.public_urls.push_back(parse_public_url(url));
  return settings;
}

std::optional<http::Listener> hive_listener(const Arguments& arguments, api::Settings& settings) {
  const bool wanted = arguments.has("--hive-listen");
  if (wanted != arguments.has("--hive-user") || wanted != arguments.has("--hive-bucket"))
    refuse("Give all of --hive-listen, --hive-user and --hive-bucket, or none");
  if (!wanted) return std::nullopt;
  catalog::check_bucket_name(arguments.value("--hive-bucket"));
  http::Listener listener(arguments.value("--hive-listen"), "--hive-listen");
  if (!listener.is_loopback() && !arguments.has("--hive-allow-remote")) {
    refuse(
        "The Hive Metastore's protocol has no passwords: whoever reaches {} could commit to and drop tables as {}. On "
        "a network that you trust, add --hive-allow-remote.",
        arguments.value("--hive-listen"), arguments.value("--hive-user"));
  }
  const std::string& address = listener.local_address();
  settings.hive = {arguments.value("--hive-user"), arguments.value("--hive-bucket"),
                   address.substr(address.rfind(':') + 1)};
  return listener;
}

std::unique_ptr<http::TlsIdentity> tls_identity(const Arguments& arguments) {
  if (arguments.has("--tls-cert") != arguments.has("--tls-key"))
    refuse("Give both --tls-cert and --tls-key, or neither");
  if (!arguments.has("--tls-cert")) return nullptr;
  return std::make_unique<http::TlsIdentity>(arguments.value("--tls-cert"), arguments.value("--tls-key"));
}

/// Returns the signals that stop the server, blocked so that only `sigwait` sees them. Call it before any thread
/// starts.
sigset_t prepare_process() {
  ::umask(S_IRWXG | S_IRWXO);
  rlimit files{};
  ::getrlimit(RLIMIT_NOFILE, &files);
  files.rlim_cur = files.rlim_max;
  ::setrlimit(RLIMIT_NOFILE, &files);

  sigset_t signals;
  sigemptyset(&signals);
  for (const int each : {SIGINT, SIGTERM}) sigaddset(&signals, each);
  sigset_t blocked = signals;
  // A closed socket and a file over the size limit are errors of one request.
  for (const int each : {SIGPIPE, SIGXFSZ}) sigaddset(&blocked, each);
  pthread_sigmask(SIG_BLOCK, &blocked, nullptr);
  return signals;
}

void print_how_to_connect(const storage::Folder& data, std::string_view endpoint) {
  fmt::print(
      "Nilas is ready at {0}\n"
      "  Iceberg catalog  {0}/iceberg\n"
      "  Data directory   {1}\n"
      "  Admin key        {2}\n"
      "For the web console: nilas console\n"
      "For an engine's settings: nilas connect spark|pyiceberg|duckdb\n",
      endpoint, data.path(),
      data.open_file(storage::admin_key_name) ? fmt::format("{}/{}", data.path(), storage::admin_key_name)
                                              : "with the server that started first");
  static_cast<void>(std::fflush(stdout));
}

void serve(const Arguments& arguments) {
  log::configure(parse_log_level(arguments.value("--log-level")), parse_log_format(arguments.value("--log-format")));
  const std::int64_t trash_ms = parse_duration(arguments.value("--trash-retention"), "--trash-retention");
  const std::int64_t worker_memory_bytes = parse_size(arguments.value("--worker-memory"), "--worker-memory");
  if (worker_memory_bytes < least_worker_memory_bytes)
    refuse("--worker-memory must be {}MiB at least", least_worker_memory_bytes / limits::mib);
  api::Settings settings = api_settings(arguments);
  const std::optional<access::KeyPair> admin_key = admin_key_from_environment();
  const std::unique_ptr<http::TlsIdentity> tls = tls_identity(arguments);
  const BackEnds back_ends = back_ends_of(arguments);
  const sigset_t stop_signals = prepare_process();

  const storage::DataDirectory data(arguments.value("--data"));
  const http::Listener listener(arguments.value("--listen"));
  if (!listener.is_loopback() && !tls && !arguments.has("--allow-plain-http")) {
    refuse(
        "Listening on {} without TLS would send data and temporary keys over the network in the clear. Add --tls-cert "
        "and --tls-key or, behind a TLS proxy or on a network that you trust, --allow-plain-http.",
        arguments.value("--listen"));
  }
  const std::optional<http::Listener> metastore_listener = hive_listener(arguments, settings);

  Stores stores(data, {.trash_ms = trash_ms, .admin_key = admin_key, .back_ends = back_ends});
  catalog::Catalog& catalog = stores.catalog;
  if (settings.hive) catalog.hive_bucket = settings.hive->bucket;

  const ServerAddress address{fmt::format("{}://{}", tls ? "https" : "http", listener.local_address()),
                              tls ? std::filesystem::absolute(arguments.value("--tls-cert")).string() : ""};
  write_server_address(data.folder(), address);
  const maintenance::Worker worker({.program = maintenance::worker_program(),
                                    .storage_folder = data.storage_folder(),
                                    .storage_service = back_ends.s3,
                                    .scratch_folder = data.folder().path() + "/scratch",
                                    .memory_bytes = worker_memory_bytes});
  maintenance::Traffic traffic(catalog);
  catalog.on_published = [&](const catalog::Draft& draft) { traffic.note_published(draft); };
  maintenance::Scheduler scheduler(catalog, worker, traffic);
  api::Metrics metrics;
  catalog::CommitLine commits;
  api::Services services{catalog, commits, stores.directory, scheduler, traffic, worker, metrics, std::move(settings)};
  api::FrontDoor front_door(services);
  const maintenance::Housekeeper housekeeper(catalog);
  std::optional<api::hive::Server> metastore;
  if (metastore_listener) metastore.emplace(*metastore_listener, services);
  const http::Server server(listener, tls.get(), [&](http::Request& request) { return front_door.serve(request); });
  print_how_to_connect(data.folder(), address.endpoint);

  int received = 0;
  sigwait(&stop_signals, &received);
  log::at(log::Level::info, "Stopping once the requests under way have ended");
}

}  // namespace

CommandGroup serve_commands() {
  Command command{
      .options = back_end_options(
          {{"--data", "The folder that holds everything; made if it is missing", Takes::value, default_data_directory},
           {"--listen", "HOST:PORT for the catalog, the storage and the other APIs", Takes::value, "127.0.0.1:8181"},
           {"--tls-cert", "A PEM certificate chain; read again whenever it changes"},
           {"--tls-key", "Its PEM private key"},
           {"--allow-plain-http", "Listen beyond loopback without TLS", Takes::nothing},
           {"--public-url", "An address that clients use, such as a proxy's; may be repeated", Takes::values},
           {"--hive-listen", "HOST:PORT for a Hive Metastore, such as 127.0.0.1:9083; off by default"},
           {"--hive-user", "The user that all its calls act as, since its protocol has no passwords"},
           {"--hive-bucket", "The warehouse bucket that it serves; it may be made later"},
           {"--hive-allow-remote", "Let it listen beyond loopback", Takes::nothing},
           {"--trash-retention", "How long a dropped table can be restored", Takes::value, "7d"},
           {"--credential-lifetime", "How long the keys that come with a table are good for", Takes::value, "12h"},
           {"--worker-memory", "The most memory that one compaction may take", Takes::value, "1GiB"},
           {"--log-level", "debug, which logs every request, info, warning or error", Takes::value, "info"},
           {"--log-format", "logfmt or json", Takes::value, "logfmt"}}),
      .examples =
          "nilas serve\n"
          "nilas serve --data /srv/nilas --listen 0.0.0.0:8443 --tls-cert chain.pem --tls-key key.pem",
      .run = serve,
      .reads_environment = true};
  return {"serve", "Run the server", {std::move(command)}};
}

}  // namespace nilas::cli
