#include "cli/copy_report.h"

#include <fmt/format.h>

#include "base/text.h"
#include "base/wording.h"

namespace nilas::cli {

migration::TableCopy::Progress show_progress(ProgressBar& bar, std::string label) {
  const std::int64_t pause_ms = bar.is_visible() ? 100 : 10 * second_ms;
  return
      [&bar, label = std::move(label), pause_ms, shown_ms = now_ms()](std::int64_t done, std::int64_t total) mutable {
        if (now_ms() - shown_ms < pause_ms) return;
        shown_ms = now_ms();
        const std::string text = fmt::format("{}: {} of {}", printable(label), spell_bytes(done), spell_bytes(total));
        bar.is_visible() ? bar.show(text, done, total) : fmt::println(stderr, "{}", text);
      };
}

json::object copy_json(const iceberg::TableMetadata& table, const migration::CopyTally& tally) {
  return {{"snapshots", std::ssize(table.snapshots)},
          {"files", tally.files},
          {"bytes", tally.bytes},
          {"resumedFiles", tally.resumed_files}};
}

std::string spell_copy(const json::object& copy) {
  const std::int64_t resumed = copy.at("resumedFiles").as_int64();
  return fmt::format("{}, {} ({}){}", counted(copy.at("snapshots").as_int64(), "snapshot"),
                     counted(copy.at("files").as_int64(), "file"), spell_bytes(copy.at("bytes").as_int64()),
                     resumed > 0 ? fmt::format(", of which an earlier try had copied {}", resumed) : "");
}

}  // namespace nilas::cli
