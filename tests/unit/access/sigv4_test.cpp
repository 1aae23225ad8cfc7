#include "access/sigv4.h"

#include "access/canonical_request.h"
#include "base/digest.h"
#include "base/text.h"
#include "support/errors.h"

// The requests, the key and the signatures are the examples in Amazon's documentation of Signature Version 4 for S3.
namespace nilas::access {
namespace {

constexpr const char* credential = "AKIAIOSFODNN7EXAMPLE/20130524/us-east-1/s3/aws4_request";

std::string signing_key(const Sigv4& claim) {
  std::string key = "AWS4wJalrXUtnFEMI/K7MDENG/bPxRfiCYEXAMPLEKEY";
  for (const std::string_view part : split(claim.scope, '/')) key = hmac_sha256(key, part);
  return key;
}

/// As `verify_sigv4`, which would refuse the examples for their age.
bool matches(const RequestHead& request) {
  const Sigv4 claim = parse_sigv4(request).value_or(Sigv4{});
  const std::string_view payload = request.header("x-amz-content-sha256").value_or(unsigned_payload);
  return any_canonical_request(request, claim, payload, [&](std::string_view canonical) {
    const std::string text = "AWS4-HMAC-SHA256\n" + claim.timestamp + '\n' + claim.scope + '\n' + sha256_hex(canonical);
    return to_hex(hmac_sha256(signing_key(claim), text)) == claim.signature;
  });
}

RequestHead example(RequestHead request, const std::string& payload, const std::string& signature) {
  Headers& headers = request.headers;
  if (!request.header("host")) headers.emplace_back("host", "examplebucket.s3.amazonaws.com");
  headers.insert(headers.end(), {{"x-amz-date", "20130524T000000Z"}, {"x-amz-content-sha256", payload}});
  std::vector<std::string> names;
  for (const auto& [name, value] : headers) names.push_back(name);
  std::ranges::sort(names);
  headers.emplace_back("authorization", std::string("AWS4-HMAC-SHA256 Credential=") + credential +
                                            ",SignedHeaders=" + join(names, ";") + ",Signature=" + signature);
  return request;
}

TEST(Sigv4, AmazonsExamplesMatch) {
  const std::string empty = sha256_hex("");
  EXPECT_TRUE(matches(example({"GET", "/test.txt", {}, {{"range", "bytes=0-9"}}}, empty,
                              "f0e8bdb87c964420e857bd35b5d6ed310bd44f0170aba48dd91039c6036bdb41")));
  EXPECT_TRUE(matches(example(
      {"PUT",
       "/test$file.text",
       {},
       {{"date", "Fri, 24 May 2013 00:00:00 GMT"}, {"x-amz-storage-class", "REDUCED_REDUNDANCY"}}},
      sha256_hex("Welcome to Amazon S3."), "98ad721746da40c64f1a55b78f14c238d841ea1380cd77a1b5971af0ece108bd")));
  EXPECT_TRUE(matches(example({"GET", "/", parse_parameters("lifecycle")}, empty,
                              "fea454ca298b7da1c68078a5d1bdbfbbe0d65c699e0f91ac7a200a0136783543")));
  RequestHead listing = example({"GET", "/", parse_parameters("prefix=J&max-keys=2")}, empty,
                                "34b48302e7b5fa45bde8084f4b7868a86f0a534bc59db6670ed5711ef69dc6f7");
  EXPECT_TRUE(matches(listing));
  listing.query.emplace_back("acl", "");
  EXPECT_FALSE(matches(listing));
}

TEST(Sigv4, AmazonsPresignedExampleMatchesAndHasExpired) {
  const RequestHead request{"GET",
                            "/test.txt",
                            {{"X-Amz-Algorithm", "AWS4-HMAC-SHA256"},
                             {"X-Amz-Credential", credential},
                             {"X-Amz-Date", "20130524T000000Z"},
                             {"X-Amz-Expires", "86400"},
                             {"X-Amz-SignedHeaders", "host"},
                             {"X-Amz-Signature", "aeeed9bbccd4d02ee5c0109b86d86835f995330da4c265957d157751f604d404"}},
                            {{"host", "examplebucket.s3.amazonaws.com"}}};
  EXPECT_TRUE(matches(request));
  EXPECT_THAT([&] { verify_sigv4(request, parse_sigv4(request).value_or(Sigv4{}), "any", unsigned_payload); },
              refused(ErrorKind::expired_token, "expired"));
}

TEST(Sigv4, AmazonsChunksAndTrailerMatchOnlyInTheirOrder) {
  const RequestHead request = example({"PUT",
                                       "/examplebucket/chunkObject.txt",
                                       {},
                                       {{"host", "s3.amazonaws.com"},
                                        {"content-encoding", "aws-chunked"},
                                        {"x-amz-decoded-content-length", "66560"},
                                        {"x-amz-storage-class", "REDUCED_REDUNDANCY"},
                                        {"x-amz-trailer", "x-amz-checksum-crc32c"}}},
                                      "STREAMING-AWS4-HMAC-SHA256-PAYLOAD-TRAILER",
                                      "106e2a8a18243abcf37539882f36619c00e2dfc72633413f02d3b74544bfeb8e");
  EXPECT_TRUE(matches(request));
  const Sigv4 claim = parse_sigv4(request).value_or(Sigv4{});
  const auto chunk = [](std::size_t size) { return digest(Algorithm::sha256, std::string(size, 'a')); };
  constexpr std::string_view second = "1c1344b170168f8e65b41376b44b20fe354e373826ccbbe2c1d40a8cae51e5c7";

  ChunkSignatures signatures(claim, signing_key(claim));
  signatures.check_chunk(chunk(65'536), "b474d8862b1487a5145d686f57f013e54db672cee1c953b3010fb58501ef5aa2");
  signatures.check_chunk(chunk(1024), second);
  signatures.check_chunk(chunk(0), "2ca2aba2005185cf7159c6277faf83795951dd77a3a99e6e65d5c9f85863f992");
  signatures.check_trailers("x-amz-checksum-crc32c:sOO8/Q==\n",
                            "d81f82fc3505edab99d459891051a732e8730629a2e4a59689829ca17fe2e435");
  EXPECT_THAT([&] { ChunkSignatures(claim, signing_key(claim)).check_chunk(chunk(1024), second); },
              refused(ErrorKind::bad_signature, "chunk"));
}

}  // namespace
}  // namespace nilas::access
