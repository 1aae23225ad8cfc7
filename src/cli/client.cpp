#include "cli/client.h"

#include <array>
#include <filesystem>
#include <fstream>

#include <curl/curl.h>
#include <fmt/format.h>

#include "base/error.h"
#include "base/limits.h"
#include "base/text.h"

namespace nilas::cli {
namespace {

constexpr long connect_seconds = 15;
constexpr std::size_t reply_bytes = 2 * limits::metadata_bytes;

template <typename Value>
void set(CURL* curl, CURLoption option, Value value) {
  if (const CURLcode code = curl_easy_setopt(curl, option, value)) {
    fail(ErrorKind::internal, "Cannot prepare the request: {}", curl_easy_strerror(code));
  }
}

std::size_t receive(char* bytes, std::size_t /*one*/, std::size_t count, void* reply) {
  auto& text = *static_cast<std::string*>(reply);
  return text.append(bytes, count).size() <= reply_bytes ? count : 0;
}

/// The local server is reached by its number, which its certificate need not name. So that very certificate is
/// trusted, and no authority.
void trust_only(CURL* curl, const std::string& chain_file) {
  std::ifstream file(chain_file);
  if (!file) fail_errno("read the server's certificate", chain_file);
  std::string first;
  for (std::string line; !first.contains("-END CERTIFICATE-") && std::getline(file, line);) first += line + '\n';
  curl_blob blob{first.data(), first.size(), CURL_BLOB_COPY};
  set(curl, CURLOPT_CAINFO_BLOB, &blob);
  set(curl, CURLOPT_CAINFO, nullptr);
  set(curl, CURLOPT_CAPATH, nullptr);
  set(curl, CURLOPT_SSL_VERIFYHOST, 0L);
}

[[noreturn]] void fail_to_reach(const Connection& server, CURLcode code, std::string_view detail) {
  if (code == CURLE_COULDNT_CONNECT && !server.data_directory.empty()) {
    fail(ErrorKind::internal, "No server is running at {}. Start it with: nilas serve --data {}", server.endpoint,
         shell_word(server.data_directory));
  }
  std::string_view advice;
  switch (code) {
    case CURLE_COULDNT_CONNECT:
    case CURLE_COULDNT_RESOLVE_HOST:
    case CURLE_OPERATION_TIMEDOUT: advice = "Check the address, and that 'nilas serve' is running there."; break;
    case CURLE_PEER_FAILED_VERIFICATION:
    case CURLE_SSL_CACERT_BADFILE: advice = "To trust a certificate, set AWS_CA_BUNDLE to its PEM file."; break;
    case CURLE_SSL_CONNECT_ERROR: advice = "If the server does not speak TLS, start its address with http://."; break;
    default: advice = "The request may have taken effect. If the server speaks TLS, its address starts with https://.";
  }
  fail(ErrorKind::internal, "No answer from {}: {}. {}", server.endpoint,
       detail.empty() ? curl_easy_strerror(code) : detail, advice);
}

ErrorKind kind_of(long status) {
  switch (status) {
    case 401: return ErrorKind::unauthenticated;
    case 403: return ErrorKind::forbidden;
    case 404: return ErrorKind::not_found;
    case 409: return ErrorKind::already_exists;
    default: return status < 500 ? ErrorKind::invalid : ErrorKind::internal;
  }
}

json::object read_reply(const Connection& server, long status, const std::string& text) {
  const bool succeeded = status / 100 == 2;
  if (succeeded && text.empty()) return {};
  if (text.starts_with('{')) {
    json::object reply = std::move(parse_json(text, "The server's reply").as_object());
    if (succeeded) return reply;
    // The catalog nests its message; the S3 Tables API does not.
    const json::value whole = std::move(reply);
    const json::value* nested = whole.as_object().if_contains("error");
    if (const json::object* error = (nested != nullptr ? *nested : whole).if_object(); error != nullptr) {
      if (const json::value* message = error->if_contains("message")) {
        fail(kind_of(status), "{}", json_as<std::string>(*message, "The server's message"));
      }
    }
  }
  constexpr std::size_t excerpt_bytes = 200;
  fail(ErrorKind::internal, "{} does not answer as Nilas does. It sent status {}: {}", server.endpoint, status,
       trim(text).substr(0, excerpt_bytes));
}

/// The library's own default lies in the folder where it was installed for the build.
const char* system_authorities() {
  for (const char* file : {"/etc/pki/tls/certs/ca-bundle.crt", "/etc/ssl/ca-bundle.pem"}) {
    if (std::filesystem::exists(file)) return file;
  }
  return "/etc/ssl/certs/ca-certificates.crt";
}

}  // namespace

Client::Client(const Arguments& arguments)
    : connection_(find_server(arguments)), curl_(curl_easy_init(), curl_easy_cleanup) {
  CURL* curl = curl_.get();
  set(curl, CURLOPT_AWS_SIGV4, "aws:amz:us-east-1:s3tables");
  set(curl, CURLOPT_USERNAME, connection_.key.id.c_str());
  set(curl, CURLOPT_PASSWORD, connection_.key.secret.c_str());
  set(curl, CURLOPT_USERAGENT, "nilas");
  set(curl, CURLOPT_CONNECTTIMEOUT, connect_seconds);
  set(curl, CURLOPT_TCP_KEEPALIVE, 1L);
  set(curl, CURLOPT_WRITEFUNCTION, receive);
  const bool is_local = !connection_.data_directory.empty() || connection_.endpoint.contains("//127.0.0.1:") ||
                        connection_.endpoint.contains("//localhost:") || connection_.endpoint.contains("//[::1]:");
  if (is_local) set(curl, CURLOPT_NOPROXY, "*");
  if (!connection_.certificate_file.empty()) {
    trust_only(curl, connection_.certificate_file);
  } else {
    set(curl, CURLOPT_CAINFO, connection_.ca_bundle.empty() ? system_authorities() : connection_.ca_bundle.c_str());
  }
}

json::object Client::call(std::string_view method, const std::string& target, const json::value& body) {
  std::unique_ptr<curl_slist, decltype(&curl_slist_free_all)> headers(
      curl_slist_append(nullptr, "Content-Type: application/json"), curl_slist_free_all);
  if (!connection_.session_token.empty()) {
    curl_slist_append(headers.get(), ("X-Amz-Security-Token: " + connection_.session_token).c_str());
  }
  std::string reply;
  std::array<char, CURL_ERROR_SIZE> detail{};
  CURL* curl = curl_.get();
  set(curl, CURLOPT_URL, (connection_.endpoint + target).c_str());
  set(curl, CURLOPT_CUSTOMREQUEST, std::string(method).c_str());
  set(curl, CURLOPT_COPYPOSTFIELDS, body.is_null() ? "" : to_text(body).c_str());
  if (method == "GET") set(curl, CURLOPT_HTTPGET, 1L);
  set(curl, CURLOPT_HTTPHEADER, headers.get());
  set(curl, CURLOPT_WRITEDATA, &reply);
  set(curl, CURLOPT_ERRORBUFFER, detail.data());
  const CURLcode code = curl_easy_perform(curl);
  set(curl, CURLOPT_ERRORBUFFER, nullptr);
  if (code != CURLE_OK) fail_to_reach(connection_, code, detail.data());
  long status = 0;
  curl_easy_getinfo(curl, CURLINFO_RESPONSE_CODE, &status);
  return read_reply(connection_, status, reply);
}

std::optional<json::object> Client::find(const std::string& target) {
  try {
    return get(target);
  } catch (const Error& error) {
    if (error.kind() == ErrorKind::internal || error.kind() == ErrorKind::unauthenticated) throw;
    return std::nullopt;
  }
}

std::string target(std::string_view base, const std::vector<std::string>& segments, const Parameters& query) {
  std::string text(base);
  for (const std::string& segment : segments) text += '/' + percent_encode(segment);
  char separator = '?';
  for (const auto& [name, value] : query) {
    if (!value.empty()) text += fmt::format("{}{}={}", std::exchange(separator, '&'), name, percent_encode(value));
  }
  return text;
}

}  // namespace nilas::cli
