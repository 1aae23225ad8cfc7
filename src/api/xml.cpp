#include "api/xml.h"

#include <sstream>

#include <boost/algorithm/string/replace.hpp>

namespace nilas::api {

pugi::xml_node add_element(pugi::xml_node parent, const char* name, std::string_view text) {
  const pugi::xml_node element = parent.append_child(name);
  element.text().set(text.data(), text.size());
  return element;
}

XmlReply::XmlReply(const char* root_name, const char* xml_namespace) {
  pugi::xml_node element = document_.append_child(root_name);
  if (xml_namespace != nullptr) element.append_attribute("xmlns") = xml_namespace;
}

std::string XmlReply::text() const {
  std::ostringstream out;
  document_.print(out, "", pugi::format_raw);
  // A parser reads a bare carriage return as a line feed.
  return boost::algorithm::replace_all_copy(std::move(out).str(), "\r", "&#13;");
}

http::Response XmlReply::response(int status) const {
  return http::text_response(status, "application/xml", std::string(xml_declaration) + text());
}

pugi::xml_document parse_xml(std::string_view text, std::string_view root_name) {
  pugi::xml_document document;
  const pugi::xml_parse_result result =
      document.load_buffer(text.data(), text.size(), pugi::parse_default | pugi::parse_ws_pcdata_single);
  if (!result) refuse("The body is not valid XML: {} at byte {}", result.description(), result.offset);
  if (document.document_element().name() != root_name) refuse("The body must be a <{}> element", root_name);
  return document;
}

}  // namespace nilas::api
