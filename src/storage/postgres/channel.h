#pragma once

#include "storage/catalog_store.h"

namespace nilas::storage {

/// By LISTEN and NOTIFY, on a connection of its own.
std::unique_ptr<Channel> open_postgres_channel(std::string url, Channel::Listener listener);

}  // namespace nilas::storage
