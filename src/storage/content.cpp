#include "storage/content.h"

#include <algorithm>

#include "base/encoding.h"
#include "base/error.h"
#include "base/limits.h"

namespace nilas::storage {
namespace {

/// Part of the storage format.
constexpr std::int64_t block_bytes = 64 * limits::kib;
constexpr std::int64_t crc_bytes = 4;
constexpr std::int64_t read_bytes = 4 * block_bytes;

std::unique_ptr<ObjectReader> open_or_fail(ObjectStore& store, const ObjectKey& key, ByteRange range = {}) {
  const std::int64_t start = range.offset - (range.offset % block_bytes);
  const std::int64_t end = (range.offset + range.length + block_bytes - 1) / block_bytes * block_bytes;
  std::unique_ptr<ObjectReader> reader = store.open_part(key, start, end - start);
  if (!reader) fail(ErrorKind::corrupt, "The file {}/{} is missing from storage", key.folder, key.path);
  return reader;
}

/// Fills `into` with whole blocks, and sizes it to them.
void read_blocks(ObjectReader& reader, const ObjectKey& key, const Content& content, ByteRange range,
                 std::string& into) {
  into.resize_and_overwrite(range.length, [&](char* /*bytes*/, std::size_t /*size*/) { return range.length; });
  if (reader.read(range.offset, into) != into.size()) {
    fail(ErrorKind::corrupt, "The file {}/{} is damaged: it is shorter than the {} bytes that were stored", key.folder,
         key.path, content.size);
  }
  for (std::int64_t start = 0; start < range.length; start += block_bytes) {
    const std::int64_t block = (range.offset + start) / block_bytes;
    if (digest(Algorithm::crc32c, std::string_view(into).substr(start, block_bytes)) !=
        std::string_view(content.block_crcs).substr(block * crc_bytes, crc_bytes)) {
      fail(ErrorKind::corrupt, "The file {}/{} is damaged: the block at byte {} fails its checksum", key.folder,
           key.path, block * block_bytes);
    }
  }
}

}  // namespace

void ContentHasher::append(std::string_view bytes) {
  whole_.update(bytes);
  while (!bytes.empty()) {
    const std::string_view piece = bytes.substr(0, block_bytes - (content_.size % block_bytes));
    block_.update(piece);
    content_.size += std::ssize(piece);
    if (content_.size % block_bytes == 0) content_.block_crcs += block_.finish();
    bytes.remove_prefix(piece.size());
  }
}

Content ContentHasher::finish(std::optional<std::string> etag) && {
  if (content_.size % block_bytes != 0) content_.block_crcs += block_.finish();
  content_.crc64 = whole_.finish();
  content_.etag = etag ? std::move(*etag) : to_hex(digest(Algorithm::md5, content_.crc64 + content_.block_crcs)) + "-1";
  return std::move(content_);
}

std::optional<Content> join_contents(std::span<const Content> pieces, std::string etag) {
  Content whole{.etag = std::move(etag), .crc64 = digest(Algorithm::crc64nvme, "")};
  for (const Content& piece : pieces) {
    if (whole.size % block_bytes != 0) return std::nullopt;
    whole.size += piece.size;
    whole.crc64 = join_crc64(whole.crc64, piece.crc64, piece.size);
    whole.block_crcs += piece.block_crcs;
  }
  return whole;
}

void ContentWriter::append(std::string_view bytes) {
  object_->append(bytes);
  hasher_.append(bytes);
}

StagedContent ContentWriter::finish(std::optional<std::string> etag) && {
  return {std::move(object_), std::move(hasher_).finish(std::move(etag))};
}

ContentReader::ContentReader(ObjectStore& store, ObjectKey key, Content content, ByteRange range)
    : key_(std::move(key)), content_(std::move(content)), left_(range), reader_(open_or_fail(store, key_, range)) {
  invariant(range.offset >= 0 && range.length >= 0 && range.offset + range.length <= content_.size);
}

std::string_view ContentReader::next() {
  if (left_.length == 0) return {};
  const std::int64_t start = left_.offset - (left_.offset % block_bytes);
  const std::int64_t last_block_end = (left_.offset + left_.length + block_bytes - 1) / block_bytes * block_bytes;
  const std::int64_t end = std::min({start + read_bytes, last_block_end, content_.size});
  read_blocks(*reader_, key_, content_, {start, end - start}, buffer_);
  const std::string_view piece = std::string_view(buffer_).substr(left_.offset - start, left_.length);
  left_.offset += std::ssize(piece);
  left_.length -= std::ssize(piece);
  return piece;
}

void ContentReader::check_nothing_follows() {
  if (char more = 0; reader_->read(content_.size, {&more, 1}) == 0) return;
  fail(ErrorKind::corrupt, "The file {}/{} is damaged: it is longer than the {} bytes that were stored", key_.folder,
       key_.path, content_.size);
}

Content describe_content(ObjectStore& store, const ObjectKey& key) {
  const std::unique_ptr<ObjectReader> reader = open_or_fail(store, key);
  ContentHasher hasher;
  std::string buffer(block_bytes, '\0');
  for (std::int64_t offset = 0;; offset += block_bytes) {
    const std::size_t count = reader->read(offset, buffer);
    if (count == 0) return std::move(hasher).finish();
    hasher.append({buffer.data(), count});
  }
}

std::string read_content(ObjectStore& store, const ObjectKey& key, const Content& content) {
  std::string bytes;
  read_blocks(*open_or_fail(store, key), key, content, {0, content.size}, bytes);
  return bytes;
}

}  // namespace nilas::storage
