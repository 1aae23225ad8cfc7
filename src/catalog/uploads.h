#pragma once

#include "catalog/objects.h"

/// Multipart uploads. A part is durable once it is acknowledged; the object appears when the upload is completed.
namespace nilas::catalog {

struct Upload {
  std::string id;
  ObjectAddress address;
  StringMap headers;
};

struct Part {
  std::int64_t number = 0;
  std::string file;
  std::int64_t created_ms = 0;
  /// Those that came with it and were verified, by header name.
  StringMap checksums;
  storage::Content content;
};

/// A part as the request to complete names it.
struct ListedPart {
  std::int64_t number = 0;
  /// Without quotes.
  std::string etag;
  StringMap checksums;
};

Upload create_upload(Catalog& catalog, const ObjectAddress& address, const StringMap& headers);
std::optional<Upload> find_upload(Catalog& catalog, const ObjectAddress& address, std::string_view id);
[[noreturn]] void fail_no_such_upload();
/// Runs `use` while this server neither replaces a part of the upload nor ends it. A client's earlier try may do either
/// on another server; if `use` fails meanwhile, it runs again.
void with_parts(Catalog& catalog, std::string_view id, const std::function<void()>& use);

storage::ObjectKey new_part_key();
/// Replaces a part of the same number.
void put_part(Catalog& catalog, const Upload& upload, std::int64_t number, storage::StagedContent staged,
              const StringMap& checksums, const storage::ObjectKey& key = new_part_key());
/// In order of their numbers.
std::vector<Part> list_parts(Catalog& catalog, std::string_view upload_id);

/// The ETag of an object made of these parts.
std::string multipart_etag(std::span<const ListedPart> listed);
/// The parts that `listed` names. Throws `bad_part`, `bad_part_order`, `part_too_small` or `too_large`.
std::vector<Part> choose_parts(Catalog& catalog, const Upload& upload, std::span<const ListedPart> listed);
/// Joins parts, verifying each unless the store can join them by itself. `observe`, if set, sees every byte in order.
storage::StagedContent join_parts(Catalog& catalog, const Upload& upload, std::span<const Part> parts, std::string etag,
                                  const std::function<void(std::string_view)>& observe);
/// Stores the joined object as `write_key` does, and ends the upload.
Object complete_upload(Catalog& catalog, const access::Origin& origin, const Upload& upload,
                       storage::StagedContent joined_parts, const WriteCondition& condition);

void abort_upload(Catalog& catalog, std::string_view upload_id);
/// Aborts those begun before a time, and those whose table has been freed.
void abort_stale_uploads(Catalog& catalog, std::int64_t begun_before_ms);
/// Removes the files of parts that have no row, and were stored before a time when none was being written.
void discard_stray_parts(Catalog& catalog, std::int64_t before_ms);

}  // namespace nilas::catalog
