#include <algorithm>

#include <boost/algorithm/string/replace.hpp>

#include "access/oss4.h"
#include "access/token.h"
#include "base/clock.h"
#include "base/text.h"
#include "fuzzer.h"

namespace nilas::fuzz {
namespace {

/// A line each for the method, the path, the query and the headers. @T stands for the time and @D for the day.
RequestHead request_of(std::string text) {
  const std::string now = compact_time(now_ms());
  boost::replace_all(text, "@T", now);
  boost::replace_all(text, "@D", now.substr(0, 8));
  std::vector<std::string_view> lines = split(text, '\n');
  lines.resize(std::max<std::size_t>(lines.size(), 3));
  RequestHead request{std::string(lines[0]), '/' + std::string(lines[1]), parse_parameters(lines[2])};
  for (const std::string_view line : std::span(lines).subspan(3)) {
    request.headers.emplace_back(line.substr(0, line.find(':')), line.substr(line.find(':') + 1));
  }
  return request;
}

/// Whether the check got as far as comparing signatures. It must never pass.
template <typename Verify>
bool is_compared(const Verify& verify) {
  try {
    verify();
  } catch (const Error& error) {
    return error.kind() == ErrorKind::bad_signature;
  }
  invariant(false);
  return false;
}

}  // namespace

std::vector<std::string> seeds() {
  return {
      "PUT\nlake/t/a%20b\npartNumber=1&uploadId=u\nhost:h\nx-amz-date:@T\nx-amz-security-token:"
      "MDEyMzQ1Njc4OTAxMjM0NTY3ODkwMTIzNDU2Nzg5MDFLRVkgMSB0IHI=\nauthorization:AWS4-HMAC-SHA256 "
      "Credential=KEY/@D/r/s3/aws4_request, SignedHeaders=host;x-amz-date, Signature=ab",
      "GET\nv1//lake/namespaces/a%1Fb%2Fc\npageToken=&b=+\nhost:h\nx-amz-date:@T\ndate:Sat, 02 Jan 2027 14:45:23 "
      "GMT\nauthorization:AWS4-HMAC-SHA256 Credential=KEY/@D/r/s3tables/aws4_request,SignedHeaders=host,Signature=ab",
      "GET\nlake/t/a\nX-Amz-Algorithm=AWS4-HMAC-SHA256&X-Amz-Credential=KEY%2F@D%2Fr%2Fs3%2Faws4_request&X-Amz-Date=@T&"
      "X-Amz-Expires=60&X-Amz-SignedHeaders=host&X-Amz-Signature=ab\nhost:h",
      "PUT\nbuckets\na=b\nhost:h\nx-oss-date:@T\nx-oss-content-sha256:UNSIGNED-PAYLOAD\ncontent-type:text/plain\n"
      "authorization:OSS4-HMAC-SHA256 Credential=KEY/@D/r/osstables/aliyun_v4_request,AdditionalHeaders=host,"
      "Signature=ab"};
}

bool exercise(std::string_view input) {
  using namespace access;
  bool compared = false;
  accepted([&] {
    const RequestHead request = request_of(std::string(input));
    if (const std::optional<Sigv4> claim = parse_sigv4(request)) {
      compared = is_compared([&] { verify_sigv4(request, *claim, "secret", unsigned_payload); });
      claimed_scope(claim->session_token);
    } else if (const std::optional<Sigv4> other = parse_oss4(request)) {
      compared = is_compared([&] { verify_oss4(request, *other, "secret", "acs:osstables:r:1:bucket/lake", ""); });
    }
  });
  return compared;
}

}  // namespace nilas::fuzz
