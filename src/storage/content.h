#pragma once

#include <optional>

#include "base/digest.h"
#include "storage/object_store.h"

namespace nilas::storage {

/// What is known of an object's bytes, apart from the bytes.
struct Content {
  std::int64_t size = 0;
  /// Without quotes.
  std::string etag;
  /// CRC-64/NVME of the whole.
  std::string crc64;
  /// A CRC-32C for each block, so that a range can be verified without the rest.
  std::string block_crcs;

  /// However each was uploaded.
  [[nodiscard]] bool same_bytes(const Content& other) const {
    return size == other.size && crc64 == other.crc64 && block_crcs == other.block_crcs;
  }
};

/// An object that is staged and described, and not yet published.
struct StagedContent {
  std::unique_ptr<StagedObject> object;
  Content content;
};

/// Works out a `Content` from bytes that come in pieces.
class ContentHasher {
 public:
  void append(std::string_view bytes);
  /// Without an `etag` it makes one from the checksums, in the form that tells S3 clients it is no MD5.
  Content finish(std::optional<std::string> etag = {}) &&;

 private:
  Content content_;
  Hasher whole_{Algorithm::crc64nvme};
  Hasher block_{Algorithm::crc32c};
};

/// That of the pieces one after another. Nothing when a piece before the last ends within a block.
std::optional<Content> join_contents(std::span<const Content> pieces, std::string etag);

/// Stages an object and works out its checksums on the way.
class ContentWriter {
 public:
  /// `key` is as for `aim_at`.
  explicit ContentWriter(ObjectStore& store, const std::optional<ObjectKey>& key = {}) : object_(store.stage()) {
    if (key) object_->aim_at(*key);
  }

  void append(std::string_view bytes);
  StagedContent finish(std::optional<std::string> etag = {}) &&;

 private:
  std::unique_ptr<StagedObject> object_;
  ContentHasher hasher_;
};

struct ByteRange {
  std::int64_t offset = 0;
  std::int64_t length = 0;
};

/// Reads part of an object, verifying each block before any of it is handed out. Throws `corrupt` for bytes that
/// are missing or have changed.
class ContentReader {
 public:
  /// `range` must lie within the content.
  ContentReader(ObjectStore& store, ObjectKey key, Content content, ByteRange range);

  /// Empty at the end. A piece is valid until the next call.
  std::string_view next();
  /// Throws `corrupt` when the file is longer than the content, which no read would notice.
  void check_nothing_follows();

 private:
  ObjectKey key_;
  Content content_;
  ByteRange left_;
  std::unique_ptr<ObjectReader> reader_;
  std::string buffer_;
};

/// Of an object as it is stored now.
Content describe_content(ObjectStore& store, const ObjectKey& key);

/// A whole object, verified.
std::string read_content(ObjectStore& store, const ObjectKey& key, const Content& content);

}  // namespace nilas::storage
