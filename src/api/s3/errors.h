#pragma once

#include "api/exchange.h"
#include "api/xml.h"

namespace nilas::api::s3 {

std::string_view error_code(ErrorKind kind);
XmlReply error_document(const Error& error, std::string_view request_id);
http::Response error_response(const Exchange& exchange, const Error& error);

}  // namespace nilas::api::s3
