#include "base/encoding.h"

#include <algorithm>

#include <boost/algorithm/hex.hpp>
#include <boost/url/encode.hpp>
#include <boost/url/pct_string_view.hpp>
#include <boost/url/rfc/unreserved_chars.hpp>
#include <openssl/evp.h>

#include "base/error.h"
#include "base/text.h"

namespace nilas {
namespace {

std::string decode(std::string_view text, bool plus_is_space) {
  const auto encoded = boost::urls::make_pct_string_view(text);
  if (!encoded) refuse("A % in the address or form is not followed by two hex digits");
  return encoded->decode(boost::urls::encoding_opts(plus_is_space));
}

}  // namespace

std::string to_hex(std::string_view bytes) {
  std::string text(bytes.size() * 2, '\0');
  boost::algorithm::hex_lower(bytes, text.begin());
  return text;
}

std::optional<std::string> from_hex(std::string_view text) {
  try {
    return boost::algorithm::unhex(std::string(text));
  } catch (const boost::algorithm::hex_decode_error&) {
    return std::nullopt;
  }
}

std::string to_base64(std::string_view bytes) {
  std::string text((bytes.size() + 2) / 3 * 4, '\0');
  EVP_EncodeBlock(reinterpret_cast<unsigned char*>(text.data()), reinterpret_cast<const unsigned char*>(bytes.data()),
                  static_cast<int>(bytes.size()));
  return text;
}

std::optional<std::string> from_base64(std::string_view text) {
  if (text.size() % 4 != 0) return std::nullopt;
  std::string bytes(text.size() / 4 * 3, '\0');
  const int length =
      EVP_DecodeBlock(reinterpret_cast<unsigned char*>(bytes.data()),
                      reinterpret_cast<const unsigned char*>(text.data()), static_cast<int>(text.size()));
  if (std::cmp_not_equal(length, bytes.size())) return std::nullopt;
  // OpenSSL counts the padding as zero bytes.
  bytes.resize(bytes.size() - (text.ends_with("==") ? 2 : static_cast<int>(text.ends_with('='))));
  // It also lets padding stand anywhere.
  return to_base64(bytes) == text ? std::optional(std::move(bytes)) : std::nullopt;
}

std::string percent_encode(std::string_view text) {
  return boost::urls::encode(text, boost::urls::unreserved_chars);
}

std::string percent_encode_path(std::string_view text) {
  static constexpr auto kept = boost::urls::unreserved_chars + '/';
  return boost::urls::encode(text, kept);
}

std::string percent_decode(std::string_view text) {
  return decode(text, false);
}

std::string form_decode(std::string_view text) {
  return decode(text, true);
}

Parameters parse_parameters(std::string_view text) {
  Parameters parameters;
  for (const std::string_view pair : split(text, '&')) {
    if (pair.empty()) continue;
    const std::size_t equals = pair.find('=');
    parameters.emplace_back(form_decode(pair.substr(0, equals)),
                            equals == std::string_view::npos ? "" : form_decode(pair.substr(equals + 1)));
  }
  return parameters;
}

std::optional<std::string_view> find_parameter(const Parameters& parameters, std::string_view name) {
  const auto found = std::ranges::find(parameters, name, &Parameters::value_type::first);
  return found != parameters.end() ? std::optional<std::string_view>(found->second) : std::nullopt;
}

}  // namespace nilas
