#include "iceberg/puffin/deletion_vector.h"

#include <array>
#include <bit>

#include <roaring/roaring64.h>

#include "base/digest.h"
#include "base/error.h"
#include "base/json.h"

namespace nilas::iceberg {
namespace {

using namespace roaring::api;

constexpr std::string_view file_magic = "PFA1";
constexpr std::string_view vector_magic = "\xD1\xD3\x39\x64";
constexpr std::size_t word_bytes = 4;
/// The metadata column `_pos`.
constexpr std::int32_t position_field_id = 2'147'483'645;

using Bitmap = std::unique_ptr<roaring64_bitmap_t, decltype(&roaring64_bitmap_free)>;

std::string word(std::size_t number, std::endian order) {
  const auto narrow = static_cast<std::uint32_t>(number);
  const auto bytes =
      std::bit_cast<std::array<char, word_bytes>>(order == std::endian::native ? narrow : std::byteswap(narrow));
  return {bytes.data(), bytes.size()};
}

std::string framed(const std::string& body) {
  return word(body.size(), std::endian::big) + body + digest(Algorithm::crc32, body);
}

std::string framed_footer(const json::value& footer) {
  const std::string payload = to_text(footer);
  const std::string flags(word_bytes, '\0');
  return std::string(file_magic) + payload + word(payload.size(), std::endian::little) + flags +
         std::string(file_magic);
}

std::string footer(const DeletionVectorFile& file, std::string_view referenced_data_file) {
  const json::object blob{
      {"type", "deletion-vector-v1"},
      {"fields", json::array(1, position_field_id)},
      {"snapshot-id", -1},
      {"sequence-number", -1},
      {"offset", file.content_offset},
      {"length", file.content_size_bytes},
      {"properties",
       json::object{{"referenced-data-file", referenced_data_file}, {"cardinality", std::to_string(file.cardinality)}}},
  };
  return framed_footer(
      json::object{{"blobs", json::array(1, blob)}, {"properties", json::object{{"created-by", "Nilas"}}}});
}

}  // namespace

void read_deletion_vector(std::string_view blob, std::int64_t end, const std::function<void(std::int64_t)>& visit) {
  if (blob.size() < 3 * word_bytes) refuse("A deletion vector is too short");
  const std::string_view body = blob.substr(word_bytes, blob.size() - (2 * word_bytes));
  if (!blob.starts_with(word(body.size(), std::endian::big)) || !body.starts_with(vector_magic)) {
    refuse("There is no deletion vector where its manifest entry says");
  }
  if (!blob.ends_with(digest(Algorithm::crc32, body))) refuse("A deletion vector fails its checksum");

  const std::string_view vector = body.substr(vector_magic.size());
  const Bitmap bitmap(roaring64_bitmap_portable_deserialize_safe(vector.data(), vector.size()), roaring64_bitmap_free);
  const char* reason = nullptr;
  if (!bitmap || !roaring64_bitmap_internal_validate(bitmap.get(), &reason)) refuse("A deletion vector is malformed");

  const std::unique_ptr<roaring64_iterator_t, decltype(&roaring64_iterator_free)> at(
      roaring64_iterator_create(bitmap.get()), roaring64_iterator_free);
  for (; roaring64_iterator_has_value(at.get()); roaring64_iterator_advance(at.get())) {
    const std::uint64_t position = roaring64_iterator_value(at.get());
    if (std::cmp_greater_equal(position, end)) break;
    visit(static_cast<std::int64_t>(position));
  }
}

std::string change_referenced_files(std::string_view file, const std::function<std::string(std::string_view)>& rename) {
  constexpr std::size_t tail_bytes = 3 * word_bytes;
  if (file.size() < 2 * word_bytes + tail_bytes || !file.starts_with(file_magic) || !file.ends_with(file_magic))
    refuse("It is no Puffin file");
  const std::string_view tail = file.substr(file.size() - tail_bytes);
  if (tail[word_bytes] != 0) refuse("Its footer is compressed, which Nilas cannot read");
  std::size_t size = 0;
  for (std::size_t i = word_bytes; i-- > 0;) size = (size << 8U) | static_cast<std::uint8_t>(tail[i]);
  if (size > file.size() - tail_bytes - (2 * word_bytes)) refuse("Its footer is longer than the file");
  const std::string_view blobs = file.substr(0, file.size() - tail_bytes - size - word_bytes);

  json::value described = parse_json(file.substr(blobs.size() + word_bytes, size), "Its footer");
  json::array changed = JsonFields(described, "its footer").required<json::array>("blobs");
  for (json::value& blob : changed) {
    JsonFields fields(blob, "a blob");
    if (fields.required<std::string>("type") != "deletion-vector-v1") continue;
    const auto offset = static_cast<std::size_t>(fields.required<std::int64_t>("offset"));
    read_deletion_vector(blobs.substr(std::min(offset, blobs.size()), fields.required<std::int64_t>("length")), 0,
                         [](std::int64_t) {});
    StringMap properties = fields.required<StringMap>("properties");
    properties["referenced-data-file"] = rename(properties["referenced-data-file"]);
    blob.as_object()["properties"] = to_json(properties);
  }
  described.as_object()["blobs"] = std::move(changed);
  return std::string(blobs) + framed_footer(described);
}

struct DeletionVectorWriter::Positions {
  Bitmap bitmap{roaring64_bitmap_create(), roaring64_bitmap_free};
};

DeletionVectorWriter::DeletionVectorWriter() : positions_(std::make_unique<Positions>()) {}
DeletionVectorWriter::~DeletionVectorWriter() = default;

void DeletionVectorWriter::add(std::int64_t position) {
  roaring64_bitmap_add(positions_->bitmap.get(), static_cast<std::uint64_t>(position));
}

DeletionVectorFile DeletionVectorWriter::finish(std::string_view referenced_data_file) && {
  roaring64_bitmap_t* bitmap = positions_->bitmap.get();
  roaring64_bitmap_run_optimize(bitmap);
  std::string vector(roaring64_bitmap_portable_size_in_bytes(bitmap), '\0');
  roaring64_bitmap_portable_serialize(bitmap, vector.data());
  const std::string blob = framed(std::string(vector_magic) + vector);

  DeletionVectorFile file{.content_offset = std::ssize(file_magic),
                          .content_size_bytes = std::ssize(blob),
                          .cardinality = static_cast<std::int64_t>(roaring64_bitmap_get_cardinality(bitmap))};
  file.bytes = std::string(file_magic) + blob + footer(file, referenced_data_file);
  return file;
}

}  // namespace nilas::iceberg
