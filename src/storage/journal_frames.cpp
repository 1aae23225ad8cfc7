#include "storage/journal_frames.h"

#include <bit>

#include "base/digest.h"

namespace nilas::storage::frames {
namespace {

static_assert(std::endian::native == std::endian::little);

using Word = std::array<char, sizeof(std::uint64_t)>;
constexpr std::size_t word_bytes = sizeof(Word);
/// In place of the length of an object's bytes.
constexpr std::uint64_t removal = UINT64_MAX;

void add_word(std::string& into, std::uint64_t number) {
  into.append_range(std::bit_cast<Word>(number));
}

void add_text(std::string& into, std::string_view text) {
  add_word(into, text.size());
  into += text;
}

std::string_view take(std::string_view& from, std::size_t count) {
  const std::string_view taken = from.substr(0, count);
  from.remove_prefix(taken.size());
  return taken;
}

std::uint64_t take_word(std::string_view& from) {
  Word word{};
  take(from, word_bytes).copy(word.data(), word.size());
  return std::bit_cast<std::uint64_t>(word);
}

std::string checksum_of(std::string_view previous, std::string_view body) {
  Hasher hasher(Algorithm::crc64nvme);
  hasher.update(previous);
  hasher.update(body);
  return hasher.finish();
}

std::size_t in_whole_pages(std::size_t bytes) {
  return (bytes + page_bytes - 1) / page_bytes * page_bytes;
}

}  // namespace

std::string header(std::uint64_t epoch) {
  std::string bytes;
  add_word(bytes, epoch);
  return bytes;
}

std::uint64_t read_epoch(const File& file) {
  Word word{};
  return file.read(0, word) == word.size() ? std::bit_cast<std::uint64_t>(word) : 0;
}

std::string encode(std::span<const Journal::Change* const> changes) {
  std::size_t length = 0;
  for (const auto* change : changes) {
    length +=
        (3 * word_bytes) + change->key.folder.size() + change->key.path.size() + change->bytes.value_or("").size();
  }
  const std::size_t frame_bytes = in_whole_pages((2 * word_bytes) + length);
  std::string frame;
  frame.reserve(frame_bytes);
  add_word(frame, 0);
  add_word(frame, length);
  for (const auto* change : changes) {
    add_text(frame, change->key.folder);
    add_text(frame, change->key.path);
    change->bytes ? add_text(frame, *change->bytes) : add_word(frame, removal);
  }
  frame.resize(frame_bytes);
  return frame;
}

std::string sign(std::string& frame, std::string_view previous) {
  std::string checksum = checksum_of(previous, std::string_view(frame).substr(word_bytes));
  frame.replace(0, word_bytes, checksum);
  return checksum;
}

void decode(std::string_view file, std::uint64_t epoch, const std::function<void(Journal::Change)>& visit) {
  take(file, page_bytes);
  for (std::string previous = header(epoch); !file.empty();) {
    std::string_view body = file.substr(std::min(word_bytes, file.size()));
    const std::uint64_t length = take_word(body);
    if (length > body.size()) return;
    std::string_view frame = take(file, in_whole_pages((2 * word_bytes) + length));
    const std::string_view checksum = take(frame, word_bytes);
    previous = checksum_of(previous, frame);
    if (checksum != previous) return;
    for (body = body.substr(0, length); !body.empty();) {
      Journal::Change change;
      change.key.folder = take(body, take_word(body));
      change.key.path = take(body, take_word(body));
      if (const std::uint64_t size = take_word(body); size != removal) change.bytes = take(body, size);
      visit(std::move(change));
    }
  }
}

}  // namespace nilas::storage::frames
