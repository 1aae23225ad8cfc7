#include "api/console.h"

#include <map>
#include <span>

#include "base/digest.h"
#include "http/conditions.h"

namespace nilas::api {
namespace {

constexpr std::string_view content_policy =
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; base-uri 'none'; "
    "form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'; trusted-types 'none'";

// NOLINTBEGIN(modernize-avoid-c-arrays): their lengths come from the files.
constexpr unsigned char page[] = {
#embed "index.html"
};
constexpr unsigned char script[] = {
#embed "assets/console.js"
};
constexpr unsigned char styles[] = {
#embed "assets/console.css"
};
constexpr unsigned char icon[] = {
#embed "assets/icon.svg"
};
// NOLINTEND(modernize-avoid-c-arrays)

struct ConsoleFile {
  ConsoleFile(std::span<const unsigned char> embedded, std::string_view content_type)
      : bytes(reinterpret_cast<const char*>(embedded.data()), embedded.size()), type(content_type) {}

  std::string_view bytes;
  std::string_view type;
  std::string etag = '"' + sha256_hex(bytes).substr(0, 16) + '"';
};

}  // namespace

std::optional<http::Response> console_file(const http::Request& request) {
  if ((request.method != "GET" && request.method != "HEAD") || request.header("authorization")) return std::nullopt;
  if (request.path == "/" &&
      (request.parameter("X-Amz-Signature") || !request.header("accept").value_or("").contains("text/html"))) {
    return std::nullopt;
  }
  static const std::map<std::string, ConsoleFile> files{
      {"/", {page, "text/html; charset=utf-8"}},
      {"/assets/console.js", {script, "text/javascript; charset=utf-8"}},
      {"/assets/console.css", {styles, "text/css; charset=utf-8"}},
      {"/assets/icon.svg", {icon, "image/svg+xml"}}};
  const auto found = files.find(request.path);
  if (found == files.end()) return std::nullopt;
  const ConsoleFile& file = found->second;
  http::Response response = http::etag_matches(request.header("if-none-match").value_or(""), file.etag)
                                ? http::Response{.status = 304}
                                : http::text_response(200, file.type, std::string(file.bytes));
  response.set("ETag", file.etag);
  response.set("Cache-Control", "no-cache");
  response.set("Vary", "Accept");
  response.set("Content-Security-Policy", content_policy);
  response.set("X-Content-Type-Options", "nosniff");
  response.set("Referrer-Policy", "no-referrer");
  return response;
}

}  // namespace nilas::api
