#include "migration/checked_file.h"

#include <algorithm>
#include <bit>
#include <cstring>
#include <map>

#include <fmt/format.h>
#include <thrift/protocol/TCompactProtocol.h>
#include <thrift/transport/TBufferTransports.h>
#include <thrift_gen/parquet_outline_types.h>

#include "base/digest.h"
#include "base/limits.h"

namespace nilas::migration {
namespace {

constexpr std::int64_t piece_bytes = 256 * limits::kib;
constexpr std::string_view parquet_mark = "PAR1";
constexpr std::size_t footer_limit_bytes = 64 * limits::mib;
constexpr std::size_t usual_header_bytes = 256;
constexpr std::int32_t most_list_items = 1'000'000;

/// Gives how many bytes it took, or nothing when they are not, or not yet, a whole `value`.
template <typename Struct>
std::optional<std::size_t> decode(std::string& bytes, Struct& value) {
  using apache::thrift::transport::TMemoryBuffer;
  const auto buffer = std::make_shared<TMemoryBuffer>(reinterpret_cast<std::uint8_t*>(bytes.data()),
                                                      static_cast<std::uint32_t>(bytes.size()));
  apache::thrift::protocol::TCompactProtocolT<TMemoryBuffer> protocol(buffer, footer_limit_bytes, most_list_items);
  try {
    value.read(&protocol);
  } catch (const apache::thrift::TException&) {
    return std::nullopt;
  }
  return bytes.size() - buffer->available_read();
}

/// Follows the pages of a Parquet file as its bytes go by.
class PageChecker {
 public:
  PageChecker(const SourceFile& file, const outline::Footer& footer, std::int64_t pages_end)
      : uri_(file.uri), pages_end_(pages_end) {
    if (footer.rows != file.rows)
      fail_damaged(uri_, fmt::format("it has {} rows, and its manifest says {}", footer.rows, file.rows));
    for (const outline::RowGroup& group : footer.row_groups) {
      for (const outline::Column& column : group.columns) {
        const outline::Chunk& chunk = column.chunk;
        const std::int64_t start =
            chunk.dictionary_page > 0 && (chunk.dictionary_page < chunk.first_data_page || chunk.first_data_page == 0)
                ? chunk.dictionary_page
                : chunk.first_data_page;
        if (start < 0 || chunk.stored_bytes > pages_end - start) fail_damaged(uri_, "its footer points past its pages");
        if (start > 0 && chunk.stored_bytes > 0) chunks_.emplace_back(start, start + chunk.stored_bytes);
      }
    }
    std::ranges::sort(chunks_, std::greater{});
  }

  void feed(std::string_view bytes) {
    while (!bytes.empty() && !chunks_.empty()) {
      const auto [start, end] = chunks_.back();
      std::size_t used = std::min<std::int64_t>(std::ssize(bytes), at_ < start ? start - at_ : page_left_);
      if (at_ >= start) used = page_left_ > 0 ? take_page(bytes.substr(0, used)) : take_header(bytes);
      bytes.remove_prefix(used);
      at_ += static_cast<std::int64_t>(used);
      if (at_ >= end && page_left_ == 0 && header_.empty()) chunks_.pop_back();
    }
  }

 private:
  std::size_t take_header(std::string_view bytes) {
    const std::size_t before = header_.size();
    header_ += bytes.substr(0, std::max(before, usual_header_bytes));
    const std::int64_t start = at_ - static_cast<std::int64_t>(before);
    const std::optional<std::size_t> size = decode(header_, page_ = {});
    const bool can_grow = start + std::ssize(header_) < pages_end_ && header_.size() < footer_limit_bytes;
    if (!size && can_grow) return header_.size() - before;
    page_left_ = page_.stored_bytes;
    if (!size || page_left_ < 0 || start + static_cast<std::int64_t>(*size) + page_left_ > pages_end_)
      fail_damaged(uri_, fmt::format("there is no page at byte {}", start));
    header_.clear();
    return *size - before;
  }

  std::size_t take_page(std::string_view bytes) {
    page_left_ -= std::ssize(bytes);
    if (!page_.__isset.crc) return bytes.size();
    crc_.update(bytes);
    if (page_left_ > 0) return bytes.size();
    std::uint32_t found = 0;
    for (const char byte : crc_.finish()) found = (found << 8U) | static_cast<std::uint8_t>(byte);
    if (found != static_cast<std::uint32_t>(page_.crc))
      fail_damaged(uri_, fmt::format("the page before byte {} fails its checksum", at_ + std::ssize(bytes)));
    return bytes.size();
  }

  std::string uri_;
  std::int64_t pages_end_;
  /// Where each starts and ends; the next is the last.
  std::vector<std::pair<std::int64_t, std::int64_t>> chunks_;
  std::int64_t at_ = 0;
  std::string header_;
  outline::PageHeader page_;
  std::int64_t page_left_ = 0;
  Hasher crc_{Algorithm::crc32};
};

class CheckedFile {
 public:
  CheckedFile(Files& files, SourceFile file) : files_(files), file_(std::move(file)), opened_(files.open(file_.uri)) {
    if (opened_.size != file_.size)
      fail_damaged(file_.uri, fmt::format("it has {} bytes, and its table says {}", opened_.size, file_.size));
    read_piece();
    const std::map<std::string_view, std::string_view> marks{
        {"parquet", parquet_mark}, {"orc", "ORC"}, {"avro", "Obj\x01"}, {"puffin", "PFA1"}};
    const auto mark = marks.find(file_.format);
    if (mark != marks.end() && !piece_.starts_with(mark->second))
      fail_damaged(file_.uri, fmt::format("it does not start as a {} file does", file_.format));
    if (file_.format == "parquet") read_footer();
  }

  std::string_view next() {
    if (std::exchange(is_given_, true)) read_piece();
    if (pages_) pages_->feed(piece_);
    return piece_;
  }

 private:
  void read_piece() {
    piece_.resize(std::min(piece_bytes, file_.size - at_));
    if (opened_.reader->read(at_, piece_) != piece_.size())
      fail_damaged(file_.uri, "it became shorter while it was read");
    at_ += std::ssize(piece_);
  }

  /// Or the whole file, if that is shorter.
  std::string last_bytes(std::int64_t count) {
    const std::int64_t offset = std::max<std::int64_t>(file_.size - count, 0);
    if (at_ == file_.size) return piece_.substr(offset);
    std::string bytes(file_.size - offset, '\0');
    bytes.resize(files_.open(file_.uri, offset).reader->read(offset, bytes));
    return bytes;
  }

  void read_footer() {
    constexpr std::size_t trailer_bytes = 8;
    std::string tail = last_bytes(64 * limits::kib);
    if (tail.size() < trailer_bytes || !tail.ends_with(parquet_mark))
      fail_damaged(file_.uri, "it does not end as a Parquet file does");
    static_assert(std::endian::native == std::endian::little);
    std::uint32_t size = 0;
    std::memcpy(&size, &tail[tail.size() - trailer_bytes], sizeof size);
    const auto wanted = static_cast<std::int64_t>(size + trailer_bytes);
    if (size > footer_limit_bytes || wanted > file_.size) fail_damaged(file_.uri, "its footer has no sound length");
    tail = wanted > std::ssize(tail) ? last_bytes(wanted) : tail.substr(tail.size() - wanted);
    outline::Footer footer;
    if (!decode(tail, footer)) fail_damaged(file_.uri, "its footer cannot be read");
    pages_.emplace(file_, footer, file_.size - wanted);
  }

  Files& files_;
  SourceFile file_;
  Files::Opened opened_;
  std::string piece_;
  bool is_given_ = false;
  std::int64_t at_ = 0;
  std::optional<PageChecker> pages_;
};

}  // namespace

remote::Stream read_checked(Files& files, const SourceFile& file) {
  return [checked = std::make_shared<CheckedFile>(files, file)] { return checked->next(); };
}

void fail_damaged(std::string_view uri, std::string_view cause) {
  fail(ErrorKind::corrupt, "The file {} is damaged: {}", uri, cause);
}

}  // namespace nilas::migration
