#pragma once

#include <functional>
#include <stop_token>

#include "maintenance/worker/protocol.h"
#include "storage/folder.h"

namespace nilas::maintenance {

/// The one beside this program.
std::string worker_program();

/// Runs `program` on the request, in `scratch`, and hands `handle` each event but for `Opened`, `Closed` and `Failed`.
/// The process gets no environment and none of the server's descriptors, and has ended when this returns or throws.
/// Throws when it fails, dies or outgrows the request's memory, naming the files that it had open, and on `stop`.
void run_worker(const std::string& program, const storage::Folder& scratch, const protocol::Request& request,
                const std::stop_token& stop, const std::function<void(protocol::Event&)>& handle);

}  // namespace nilas::maintenance
