#include <fmt/format.h>

#include "base/limits.h"
#include "base/text.h"
#include "migration/source.h"

namespace nilas::migration {
namespace {

constexpr std::int64_t catalog_patience_ms = 2 * minute_ms;

class RestSource final : public Source {
 public:
  explicit RestSource(const SourceOptions& options)
      : options_(options), http_(options.storage.trust), base_(iceberg::without_trailing_slashes(options.address)) {
    if (base_.ends_with("/v1")) base_.resize(base_.size() - 3);
    base_ += "/v1/";
    const json::value reply =
        get(options.warehouse.empty() ? "config" : "config?warehouse=" + percent_encode(options.warehouse));
    JsonFields fields(reply, "the catalog's settings");
    settings_ = fields.optional<StringMap>("overrides").value_or(StringMap{});
    settings_.merge(fields.optional<StringMap>("defaults").value_or(StringMap{}));
    if (!settings_["prefix"].empty()) prefix_ = settings_["prefix"] + '/';
  }

  std::vector<std::string> list(const catalog::Levels& space, std::vector<std::string>& others) override {
    try {
      others.append_range(names_at(path_of(space) + "/views"));
    } catch (const Error&) {  // NOLINT(bugprone-empty-catch): not every catalog has views.
    }
    return names_at(path_of(space) + "/tables");
  }

  SourceTable load(const catalog::Levels& space, const std::string& name) override {
    const json::value reply = get(fmt::format("{}/tables/{}", path_of(space), percent_encode(name)));
    JsonFields fields(reply, "the catalog's table");
    SourceTable table{fields.required<std::string>("metadata-location"),
                      iceberg::parse_table_metadata(fields.at("metadata"))};
    StringMap settings;
    for (const json::value& vended : fields.elements("storage-credentials")) {
      JsonFields credential(vended, "a credential");
      if (table.metadata.location.starts_with(
              iceberg::without_trailing_slashes(credential.required<std::string>("prefix"))))
        settings.merge(credential.required<StringMap>("config"));
    }
    settings.merge(fields.optional<StringMap>("config").value_or(StringMap{}));
    settings.insert(settings_.begin(), settings_.end());
    table.files = std::make_unique<Files>(storage_from(settings));
    return table;
  }

 private:
  [[nodiscard]] std::string path_of(const catalog::Levels& space) const {
    return fmt::format("{}namespaces/{}", prefix_, percent_encode(catalog::joined(space)));
  }

  /// An endpoint that the user gave comes first: the catalog's may be one that only its own network reaches.
  remote::S3Settings storage_from(StringMap& settings) const {
    remote::S3Settings storage = options_.storage;
    if (storage.endpoint.empty()) storage.endpoint = settings["s3.endpoint"];
    if (!settings["s3.access-key-id"].empty())
      storage.key = {settings["s3.access-key-id"], settings["s3.secret-access-key"], settings["s3.session-token"],
                     storage.key.region};
    for (const char* name : {"s3.region", "client.region"}) {
      if (!settings[name].empty()) storage.key.region = settings[name];
    }
    return storage;
  }

  std::vector<std::string> names_at(const std::string& path) {
    std::vector<std::string> names;
    for (std::string query;;) {
      const json::value page = get(path + query);
      JsonFields fields(page, "the catalog's list");
      for (const json::value& item : fields.elements("identifiers"))
        names.push_back(JsonFields(item, "a table").required<std::string>("name"));
      const std::string token = fields.optional<std::string>("next-page-token").value_or("");
      if (token.empty()) return names;
      query = "?pageToken=" + percent_encode(token);
    }
  }

  /// A new one each time, since a long copy may outlast it.
  std::string token() {
    if (options_.credential.empty()) return options_.token;
    const std::size_t colon = options_.credential.find(':');
    const std::string form =
        fmt::format("grant_type=client_credentials&scope=catalog&client_id={}&client_secret={}",
                    percent_encode(colon == std::string::npos ? "" : options_.credential.substr(0, colon)),
                    percent_encode(options_.credential.substr(colon + 1)));
    const json::value reply = ask({.method = "POST",
                                   .url = base_ + "oauth/tokens",
                                   .headers = {{"Content-Type", "application/x-www-form-urlencoded"}},
                                   .body = form});
    return JsonFields(reply, "the catalog's token").required<std::string>("access_token");
  }

  json::value get(const std::string& path) {
    remote::Request request{.url = base_ + path,
                            .headers = {{"X-Iceberg-Access-Delegation", "vended-credentials"}},
                            .service = options_.signing_name};
    if (!options_.signing_name.empty()) request.key = &options_.storage.key;
    if (const std::string bearer = token(); !bearer.empty())
      request.headers.emplace_back("Authorization", "Bearer " + bearer);
    return ask(std::move(request));
  }

  json::value ask(remote::Request request) {
    request.patience_ms = catalog_patience_ms;
    try {
      remote::Reply reply = http_.send(request);
      const std::string body = reply.read_all(2 * limits::metadata_bytes);
      if (reply.succeeded()) return parse_json(body, "The answer to " + request.url);
      constexpr std::size_t excerpt_bytes = 300;
      refuse("The catalog answered {} with {}: {}{}", request.url, reply.status(), trim(body).substr(0, excerpt_bytes),
             reply.status() == 401
                 ? " To sign in, set NILAS_SOURCE_TOKEN or NILAS_SOURCE_CREDENTIAL, or give --source-signing-name."
                 : "");
    } catch (const remote::Unreachable& error) {
      refuse("No answer from the catalog at {}: {}", options_.address, error.what());
    }
  }

  SourceOptions options_;
  remote::HttpClient http_;
  std::string base_;
  std::string prefix_;
  StringMap settings_;
};

}  // namespace

std::unique_ptr<Source> open_rest_catalog(const SourceOptions& options) {
  return std::make_unique<RestSource>(options);
}

}  // namespace nilas::migration
