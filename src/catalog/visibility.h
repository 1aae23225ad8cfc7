#pragma once

#include <set>

#include "access/caller.h"
#include "catalog/catalog.h"

namespace nilas::catalog {

/// What one caller may know to exist: whatever it holds a privilege on, and the bucket and namespaces around that.
/// For one request, on one thread.
class Visibility {
 public:
  Visibility(Catalog& catalog, const access::Caller& caller) : catalog_(catalog), caller_(caller) {}

  bool shows(const access::Resource& resource);
  /// Throws `forbidden` unless it is shown.
  void require(const access::Resource& resource);

 private:
  Catalog& catalog_;
  const access::Caller& caller_;
  std::optional<std::set<std::string, std::less<>>> containers_;
};

}  // namespace nilas::catalog
