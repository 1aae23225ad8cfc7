#pragma once

#include <string>
#include <string_view>

#include <pugixml.hpp>

#include "http/message.h"

namespace nilas::api {

inline constexpr std::string_view xml_declaration = "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n";

/// Adds `<name>text</name>`.
pugi::xml_node add_element(pugi::xml_node parent, const char* name, std::string_view text);

/// A document that is being written.
class XmlReply {
 public:
  explicit XmlReply(const char* root_name, const char* xml_namespace = nullptr);

  [[nodiscard]] pugi::xml_node root() const { return document_.document_element(); }
  void add(const char* name, std::string_view text) const { add_element(root(), name, text); }

  /// Without the declaration.
  [[nodiscard]] std::string text() const;
  [[nodiscard]] http::Response response(int status = 200) const;

 private:
  pugi::xml_document document_;
};

/// Throws `invalid` unless `text` is XML whose root has that name. No entity is ever expanded or fetched.
pugi::xml_document parse_xml(std::string_view text, std::string_view root_name);

}  // namespace nilas::api
