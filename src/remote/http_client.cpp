#include "remote/http_client.h"

#include <array>
#include <filesystem>
#include <fstream>
#include <mutex>

#include <curl/curl.h>
#include <fmt/format.h>

#include "base/clock.h"
#include "base/limits.h"

namespace nilas::remote {
namespace {

constexpr long connect_seconds = 15;
constexpr long buffer_bytes = 256 * limits::kib;
constexpr std::size_t most_idle_connections = 64;
constexpr int poll_ms = 500;

template <typename Value>
void set(CURL* curl, CURLoption option, Value value) {
  if (const CURLcode code = curl_easy_setopt(curl, option, value)) {
    fail(ErrorKind::internal, "Cannot prepare the request: {}", curl_easy_strerror(code));
  }
}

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

/// The library's own default lies in the folder where it was installed for the build.
const char* system_authorities() {
  for (const char* file : {"/etc/pki/tls/certs/ca-bundle.crt", "/etc/ssl/ca-bundle.pem"}) {
    if (std::filesystem::exists(file)) return file;
  }
  return "/etc/ssl/certs/ca-certificates.crt";
}

Unreachable::Cause cause_of(CURLcode code) {
  switch (code) {
    case CURLE_COULDNT_CONNECT:
    case CURLE_COULDNT_RESOLVE_HOST:
    case CURLE_OPERATION_TIMEDOUT: return Unreachable::Cause::no_server;
    case CURLE_PEER_FAILED_VERIFICATION:
    case CURLE_SSL_CACERT_BADFILE: return Unreachable::Cause::untrusted;
    case CURLE_SSL_CONNECT_ERROR: return Unreachable::Cause::no_tls;
    default: return Unreachable::Cause::cut_off;
  }
}

bool is_loopback(std::string_view url) {
  return url.contains("//127.0.0.1:") || url.contains("//localhost:") || url.contains("//[::1]:");
}

}  // namespace

/// One connection, and the request that is under way on it.
class Transfer {
 public:
  explicit Transfer(const Trust& trust) {
    CURL* curl = easy_.get();
    set(curl, CURLOPT_PROTOCOLS_STR, "http,https");
    set(curl, CURLOPT_USERAGENT, "nilas");
    set(curl, CURLOPT_NOSIGNAL, 1L);
    set(curl, CURLOPT_HTTP_VERSION, long{CURL_HTTP_VERSION_1_1});
    set(curl, CURLOPT_CONNECTTIMEOUT, connect_seconds);
    set(curl, CURLOPT_TCP_KEEPALIVE, 1L);
    set(curl, CURLOPT_BUFFERSIZE, buffer_bytes);
    set(curl, CURLOPT_UPLOAD_BUFFERSIZE, buffer_bytes);
    set(curl, CURLOPT_ERRORBUFFER, detail_.data());
    set(curl, CURLOPT_WRITEFUNCTION, receive);
    set(curl, CURLOPT_WRITEDATA, this);
    set(curl, CURLOPT_READFUNCTION, supply);
    set(curl, CURLOPT_READDATA, this);
    if (!trust.only_certificate.empty()) {
      trust_only(curl, trust.only_certificate);
    } else {
      set(curl, CURLOPT_CAINFO, trust.ca_bundle.empty() ? system_authorities() : trust.ca_bundle.c_str());
    }
  }
  Transfer(const Transfer&) = delete;
  Transfer& operator=(const Transfer&) = delete;
  ~Transfer() { end(); }

  void start(const Request& request) {
    CURL* curl = easy_.get();
    state_ = {.stream = request.stream, .patience_ms = request.patience_ms};
    set(curl, CURLOPT_URL, request.url.c_str());
    set(curl, CURLOPT_NOPROXY, is_loopback(request.url) ? "*" : nullptr);
    set_body(request);
    set_headers(request);
    curl_multi_add_handle(multi_.get(), curl);
    pump([&] { return !state_.spill.empty(); });
    state_.stream = nullptr;
  }

  void end() { curl_multi_remove_handle(multi_.get(), easy_.get()); }
  [[nodiscard]] CURL* handle() const { return easy_.get(); }

  std::size_t read(std::span<char> into) {
    const std::size_t spilled = state_.spill.copy(into.data(), into.size(), state_.spill_read);
    state_.spill_read += spilled;
    if (state_.spill_read < state_.spill.size()) return spilled;
    state_.spill.clear();
    state_.spill_read = 0;
    state_.wanted = into.subspan(spilled);
    pump([&] { return state_.wanted.empty(); });
    return into.size() - std::exchange(state_.wanted, {}).size();
  }

 private:
  struct State {
    Stream stream;
    std::string_view unsent;
    std::exception_ptr stream_failure;
    std::int64_t patience_ms = 0;
    std::span<char> wanted;
    /// What came before it was asked for.
    std::string spill;
    std::size_t spill_read = 0;
    std::optional<CURLcode> result;
  };

  static std::size_t receive(char* bytes, std::size_t /*one*/, std::size_t count, void* self) {
    State& state = static_cast<Transfer*>(self)->state_;
    const std::string_view piece(bytes, count);
    const std::size_t taken = piece.copy(state.wanted.data(), state.wanted.size());
    state.wanted = state.wanted.subspan(taken);
    state.spill += piece.substr(taken);
    return count;
  }

  static std::size_t supply(char* into, std::size_t /*one*/, std::size_t room, void* self) {
    State& state = static_cast<Transfer*>(self)->state_;
    try {
      if (!state.stream) return CURL_READFUNC_ABORT;
      if (state.unsent.empty()) state.unsent = state.stream();
    } catch (...) {
      state.stream_failure = std::current_exception();
      return CURL_READFUNC_ABORT;
    }
    const std::size_t count = state.unsent.copy(into, room);
    state.unsent.remove_prefix(count);
    return count;
  }

  void set_body(const Request& request) {
    CURL* curl = easy_.get();
    set(curl, CURLOPT_POSTFIELDS, nullptr);
    set(curl, CURLOPT_HTTPGET, 1L);
    if (request.stream) {
      set(curl, CURLOPT_UPLOAD, 1L);
      set(curl, CURLOPT_INFILESIZE_LARGE, curl_off_t{request.length});
    } else if (request.method == "HEAD") {
      set(curl, CURLOPT_NOBODY, 1L);
    } else if (request.method != "GET") {
      set(curl, CURLOPT_POSTFIELDSIZE_LARGE, static_cast<curl_off_t>(request.body.size()));
      set(curl, CURLOPT_POSTFIELDS,
          request.body.empty()
              ? ""
              : request.body.data());  // NOLINT(bugprone-suspicious-stringview-data-usage): its size is set.
    }
    set(curl, CURLOPT_CUSTOMREQUEST, request.method.c_str());
  }

  void set_headers(const Request& request) {
    CURL* curl = easy_.get();
    headers_.reset(curl_slist_append(nullptr, "Expect:"));
    const auto add = [&](std::string_view name, std::string_view value) {
      if (value.find_first_of("\r\n") != std::string_view::npos) refuse("The header {} cannot hold a line break", name);
      curl_slist_append(headers_.get(), fmt::format("{}: {}", name, value).c_str());
    };
    for (const auto& [name, value] : request.headers) add(name, value);
    if (request.method != "GET" && request.method != "HEAD" && !find_parameter(request.headers, "Content-Type"))
      add("Content-Type", "application/octet-stream");
    const Key* key = request.key;
    if (key != nullptr && !key->session_token.empty()) add("X-Amz-Security-Token", key->session_token);
    set(curl, CURLOPT_HTTPHEADER, headers_.get());
    set(curl, CURLOPT_USERNAME, key != nullptr ? key->id.c_str() : nullptr);
    set(curl, CURLOPT_PASSWORD, key != nullptr ? key->secret.c_str() : nullptr);
    set(curl, CURLOPT_AWS_SIGV4,
        key != nullptr ? fmt::format("aws:amz:{}:{}", key->region, request.service).c_str() : nullptr);
  }

  /// Moves bytes until there are `enough`, or the reply has ended.
  void pump(const std::function<bool()>& enough) {
    for (std::int64_t active_ms = now_ms(); !state_.result && !enough();) {
      int count = 0;
      curl_multi_perform(multi_.get(), &count);
      if (const CURLMsg* message = curl_multi_info_read(multi_.get(), &count)) state_.result = message->data.result;
      if (state_.result || enough()) break;
      curl_multi_poll(multi_.get(), nullptr, 0, poll_ms, &count);
      if (count > 0) active_ms = now_ms();
      if (state_.patience_ms > 0 && now_ms() - active_ms > state_.patience_ms) {
        throw Unreachable(Unreachable::Cause::cut_off,
                          fmt::format("It was silent for {} seconds", state_.patience_ms / second_ms));
      }
    }
    if (state_.stream_failure) std::rethrow_exception(state_.stream_failure);
    const CURLcode code = state_.result.value_or(CURLE_OK);
    if (code != CURLE_OK && !enough())
      throw Unreachable(cause_of(code), detail_.front() != 0 ? detail_.data() : curl_easy_strerror(code));
  }

  std::array<char, CURL_ERROR_SIZE> detail_{};
  std::unique_ptr<curl_slist, decltype(&curl_slist_free_all)> headers_{nullptr, curl_slist_free_all};
  std::unique_ptr<CURL, decltype(&curl_easy_cleanup)> easy_{curl_easy_init(), curl_easy_cleanup};
  std::unique_ptr<CURLM, decltype(&curl_multi_cleanup)> multi_{curl_multi_init(), curl_multi_cleanup};
  State state_;
};

int Reply::status() const {
  long status = 0;
  curl_easy_getinfo(transfer_->handle(), CURLINFO_RESPONSE_CODE, &status);
  return static_cast<int>(status);
}

std::optional<std::string> Reply::header(const char* name) const {
  curl_header* found = nullptr;
  if (curl_easy_header(transfer_->handle(), name, 0, CURLH_HEADER, -1, &found) != CURLHE_OK) return std::nullopt;
  return found->value;
}

std::size_t Reply::read(std::span<char> into) {
  return transfer_->read(into);
}

std::string Reply::read_all(std::size_t limit_bytes) {
  std::string body;
  for (std::size_t size = 0; size == body.size();) {
    body.resize(std::min(limit_bytes + 1, (2 * size) + (4 * limits::kib)));
    size += read(std::span(body).subspan(size));
    if (size > limit_bytes) fail(ErrorKind::too_large, "The reply is over the limit of {} bytes", limit_bytes);
    if (size < body.size()) return body.erase(size);
  }
  return body;
}

struct HttpClient::Idle {
  std::mutex mutex;
  std::vector<std::unique_ptr<Transfer>> transfers;
};

HttpClient::HttpClient(Trust trust) : trust_(std::move(trust)), idle_(std::make_unique<Idle>()) {}
HttpClient::~HttpClient() = default;

Reply HttpClient::send(const Request& request) {
  std::unique_ptr<Transfer> taken;
  if (const std::scoped_lock lock(idle_->mutex); !idle_->transfers.empty()) {
    taken = std::move(idle_->transfers.back());
    idle_->transfers.pop_back();
  }
  if (!taken) taken = std::make_unique<Transfer>(trust_);
  const std::shared_ptr<Transfer> transfer(taken.release(), [&idle = *idle_](Transfer* used) {
    std::unique_ptr<Transfer> owned(used);
    owned->end();
    const std::scoped_lock lock(idle.mutex);
    if (idle.transfers.size() < most_idle_connections) idle.transfers.push_back(std::move(owned));
  });
  transfer->start(request);
  return Reply(transfer);
}

}  // namespace nilas::remote
