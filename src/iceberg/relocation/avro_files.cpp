#include "iceberg/relocation/avro_files.h"

#include "iceberg/avro/container.h"
#include "iceberg/manifest/field_ids.h"

namespace nilas::iceberg {
namespace {

/// Copies values from one record to another. Each call takes one value, and leaves a null as it is.
class Transcriber {
 public:
  Transcriber(avro::Decoder& in, avro::Encoder out) : in_(in), out_(out) {}

  void keep(const avro::Node& type) {
    copy_while([&] { in_.skip(type); });
  }

  void text(const avro::Node& type, const std::function<std::string(std::string_view)>& change) {
    if (present(type, avro::Kind::bytes) != nullptr) out_.bytes(change(in_.bytes()));
  }

  void integer(const avro::Node& type, std::int64_t value) {
    if (present(type, avro::Kind::integer) == nullptr) return;
    in_.integer();
    out_.integer(value);
  }

  void empty_array(const avro::Node& type) {
    const avro::Node* array = present(type, avro::Kind::array);
    if (array == nullptr) return;
    in_.skip(*array);
    out_.integer(0);
  }

  /// Of a map of bounds, changes that of a delete file's path column.
  void path_bound(const avro::Node& type, const std::function<std::string(std::string_view)>& change) {
    const avro::Node* array = present(type, avro::Kind::array);
    if (array == nullptr) return;
    ByColumn<std::string> bounds;
    in_.items(*array, [&](const avro::Node& item) {
      if (item.fields.size() != 2 || item.fields[0].type->kind != avro::Kind::integer ||
          item.fields[1].type->kind != avro::Kind::bytes)
        avro::Decoder::damaged("a bound has the wrong type");
      const std::int32_t id = avro::required(in_.int32(*item.fields[0].type));
      bounds.emplace_back(id, id == delete_path_field_id ? change(in_.bytes()) : std::string(in_.bytes()));
    });
    out_.items(bounds, [&](const auto& bound) {
      out_.integer(bound.first);
      out_.bytes(bound.second);
    });
  }

  /// The text in one field of the record that comes next, which stays unread.
  [[nodiscard]] std::string_view peek(const avro::Node& record, std::int32_t id) const {
    avro::Decoder ahead = in_;
    for (const avro::RecordField& field : record.fields) {
      if (field.id == id) return avro::required(ahead.text(*field.type));
      ahead.skip(*field.type);
    }
    avro::Decoder::damaged("a record has no path");
  }

  const avro::Node* present(const avro::Node& type, avro::Kind kind) {
    const avro::Node* node = nullptr;
    copy_while([&] { node = in_.present(type, kind); });
    return node;
  }

 private:
  template <typename Read>
  void copy_while(const Read& read) {
    avro::Decoder before = in_;
    read();
    out_.raw(before.raw(before.remaining() - in_.remaining()));
  }

  avro::Decoder& in_;
  avro::Encoder out_;
};

std::string transcribe(std::string_view file,
                       const std::function<void(Transcriber&, const avro::Node& record)>& copy_record) {
  avro::FileReader reader(file);
  avro::FileWriter writer(reader);
  while (avro::Decoder* record = reader.next()) {
    Transcriber transcriber(*record, writer.next());
    copy_record(transcriber, reader.record());
  }
  return std::move(writer).finish();
}

void transcribe_file(Transcriber& copy, const avro::Node& record, const Relocation& relocation,
                     const FindRewritten& find_rewritten) {
  const ContentFile* rewritten = find_rewritten(copy.peek(record, field_ids::file_path));
  const auto bound_from = [&](const ByColumn<std::string> Metrics::* bounds) {
    const std::string* known =
        rewritten != nullptr ? find_column(rewritten->metrics.*bounds, delete_path_field_id) : nullptr;
    return [known, &relocation](std::string_view old) { return known != nullptr ? *known : relocation(old); };
  };
  for (const auto& [id, position, type] : record.fields) {
    if (id == field_ids::file_path || id == field_ids::referenced_data_file) {
      copy.text(*type, relocation);
    } else if (id == field_ids::lower_bounds || id == field_ids::upper_bounds) {
      copy.path_bound(*type,
                      bound_from(id == field_ids::lower_bounds ? &Metrics::lower_bounds : &Metrics::upper_bounds));
    } else if (rewritten != nullptr && id == field_ids::file_size_in_bytes) {
      copy.integer(*type, rewritten->size_bytes);
    } else if (rewritten != nullptr && id == field_ids::record_count && rewritten->record_count > 0) {
      copy.integer(*type, rewritten->record_count);
    } else if (rewritten != nullptr && id == field_ids::split_offsets) {
      copy.empty_array(*type);
    } else {
      copy.keep(*type);
    }
  }
}

}  // namespace

std::string relocate_manifest(std::string_view file, const Relocation& relocation,
                              const FindRewritten& find_rewritten) {
  return transcribe(file, [&](Transcriber& copy, const avro::Node& entry) {
    for (const auto& [id, position, type] : entry.fields) {
      if (id != field_ids::data_file) {
        copy.keep(*type);
      } else if (const avro::Node* record = copy.present(*type, avro::Kind::record)) {
        transcribe_file(copy, *record, relocation, find_rewritten);
      }
    }
  });
}

std::string relocate_manifest_list(std::string_view file, const Relocation& relocation,
                                   const std::function<std::int64_t(std::string_view uri)>& length_of) {
  return transcribe(file, [&](Transcriber& copy, const avro::Node& manifest) {
    const std::int64_t length = length_of(copy.peek(manifest, field_ids::manifest_path));
    for (const auto& [id, position, type] : manifest.fields) {
      if (id == field_ids::manifest_path) {
        copy.text(*type, relocation);
      } else {
        id == field_ids::manifest_length ? copy.integer(*type, length) : copy.keep(*type);
      }
    }
  });
}

RewrittenDeletes relocate_avro_deletes(std::string_view file, const Relocation& relocation) {
  RewrittenDeletes result;
  result.bytes = transcribe(file, [&](Transcriber& copy, const avro::Node& row) {
    const std::string path = relocation(copy.peek(row, delete_path_field_id));
    if (result.lowest_path.empty() || path < result.lowest_path) result.lowest_path = path;
    result.highest_path = std::max(result.highest_path, path);
    for (const auto& [id, position, type] : row.fields)
      id == delete_path_field_id ? copy.text(*type, relocation) : copy.keep(*type);
  });
  return result;
}

}  // namespace nilas::iceberg
