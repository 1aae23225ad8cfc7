#include "worker/order/row_order.h"

#include <random>

namespace nilas::worker {
namespace {

constexpr std::size_t rank_bits = 12;
constexpr std::size_t ranks = std::size_t{1} << rank_bits;
constexpr std::size_t sampled_key_bytes = 256;

std::vector<KeyPart> parts_of(const iceberg::SortOrder& order, std::span<const Leaf> leaves) {
  std::vector<KeyPart> parts;
  for (const iceberg::SortField& field : order.fields) {
    const auto leaf = std::ranges::find(leaves, field.source_id, [](const Leaf& each) { return each.field().id; });
    if (leaf == leaves.end() || leaf->shape.max_rep > 0 || field.transform.kind == iceberg::TransformKind::unknown ||
        !can_transform(field.transform, leaf->type())) {
      return {};
    }
    parts.push_back({&*leaf, static_cast<std::size_t>(leaf - leaves.begin()), field});
  }
  return parts;
}

std::string_view sampled(const Buffer<char>& key, std::size_t start) {
  return std::string_view(key.begin() + start, key.end()).substr(0, sampled_key_bytes);
}

/// Takes a bit of each number in turn, from the highest down.
void interleave(std::span<const std::size_t> numbers, std::span<char> out) {
  std::ranges::fill(out, '\0');
  std::size_t at = 0;
  for (std::size_t bit = rank_bits; bit-- > 0;) {
    for (const std::size_t number : numbers) {
      out[at / 8] = static_cast<char>(out[at / 8] | (((number >> bit) & 1U) << (7 - (at % 8))));
      ++at;
    }
  }
}

}  // namespace

RowOrder::RowOrder(const Inputs& inputs, protocol::Task task, std::span<const Leaf> leaves) {
  if (task == protocol::Task::binpack) return;
  const iceberg::SortOrder& order = inputs.context().table.default_sort_order();
  parts_ = parts_of(order, leaves);
  if (task == protocol::Task::z_order && parts_.size() > 1) {
    sample(inputs);
  } else if (!parts_.empty()) {
    sort_order_id_ = order.id;
  }
}

void RowOrder::sample(const Inputs& inputs) {
  std::vector<Leaf> leaves;
  std::vector<KeyPart> parts = parts_;
  for (KeyPart& part : parts) {
    part.column = leaves.size();
    leaves.push_back(*part.leaf);
  }
  samples_.resize(parts.size());
  // Random steps, since even ones could fall in with a pattern in the rows.
  std::mt19937_64 random(inputs.rows());
  std::uniform_int_distribution<std::size_t> step(1, std::max<std::size_t>(2 * inputs.rows() / ranks, 1));
  std::size_t row = 0;
  inputs.scan({.leaves = leaves}, [&](const Batch& batch) {
    for (; row < batch.rows; row += step(random)) {
      for (std::size_t i = 0; i < parts.size(); ++i) {
        Buffer<char> key;
        parts[i].append_to(key, batch, row);
        samples_[i].emplace_back(sampled(key, 0));
      }
    }
    row -= batch.rows;
  });
  for (std::vector<std::string>& samples : samples_) std::ranges::sort(samples);
}

Column RowOrder::keys(const Batch& batch) const {
  if (samples_.empty()) return make_keys(parts_, batch);
  const std::size_t curve_bytes = ((parts_.size() * rank_bits) + 7) / 8;
  std::vector<std::size_t> row_ranks(parts_.size());
  Column keys;
  // The values themselves follow the place on the curve, to order the rows that share one.
  for (std::size_t row = 0; row < batch.rows; ++row) {
    const std::size_t start = keys.bytes.size();
    keys.bytes.extend(curve_bytes);
    for (std::size_t i = 0; i < parts_.size(); ++i) {
      const std::size_t part_start = keys.bytes.size();
      parts_[i].append_to(keys.bytes, batch, row);
      const std::size_t below =
          std::ranges::lower_bound(samples_[i], sampled(keys.bytes, part_start), std::less()) - samples_[i].begin();
      row_ranks[i] = std::min(below * ranks / std::max<std::size_t>(samples_[i].size(), 1), ranks - 1);
    }
    interleave(row_ranks, {keys.bytes.data() + start, curve_bytes});
    keys.ends.push_back(static_cast<std::uint32_t>(keys.bytes.size()));
  }
  keys.index();
  return keys;
}

}  // namespace nilas::worker
