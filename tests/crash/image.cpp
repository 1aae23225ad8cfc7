#include "image.h"

#include <boost/container_hash/hash.hpp>

namespace nilas::crash {
namespace {

constexpr std::size_t page_bytes = 4096;
constexpr std::size_t sector_bytes = 512;

void apply(const Change& change, Contents& contents) {
  contents.bytes.resize(change.size);
  contents.bytes.replace(change.offset, change.page.size(), change.page);
  for (const auto& [name, node] : change.names) {
    contents.names.erase(name);
    if (node != no_node) contents.names[name] = node;
  }
}

void apply_torn(const Change& change, Contents& contents, std::mt19937& random) {
  apply({.size = change.size, .names = change.names}, contents);
  for (std::size_t start = 0; start < change.page.size(); start += sector_bytes) {
    if (random() % 2 == 0)
      apply({change.size, change.offset + start, change.page.substr(start, sector_bytes)}, contents);
  }
}

}  // namespace

void Node::write(std::size_t offset, std::string_view bytes) {
  const std::size_t size = std::max(shown.bytes.size(), offset + bytes.size());
  shown.bytes.resize(size);
  shown.bytes.replace(offset, bytes.size(), bytes);
  for (std::size_t start = offset - (offset % page_bytes); start < offset + bytes.size(); start += page_bytes) {
    unsynced.push_back({size, start, shown.bytes.substr(start, page_bytes)});
  }
}

void Node::change(Change next) {
  apply(next, shown);
  unsynced.push_back(std::move(next));
}

void Node::sync() {
  for (const Change& each : unsynced) apply(each, stored);
  unsynced.clear();
}

void Node::lose_pages() {
  for (Change& each : unsynced) each.page.clear();
}

int Image::add(bool is_folder) {
  nodes_.push_back(std::make_shared<Node>(is_folder));
  return size() - 1;
}

Node& Image::edit(int node) {
  if (nodes_[node].use_count() > 1) nodes_[node] = std::make_shared<Node>(at(node));
  return *nodes_[node];
}

Image Image::cut() const {
  Image after = *this;
  for (std::shared_ptr<Node>& node : after.nodes_) {
    if (node->unsynced.empty() && node->shown.bytes == node->stored.bytes) continue;
    node = std::make_shared<Node>(node->is_folder, node->stored, node->stored);
  }
  return after;
}

Image Image::cut(std::mt19937& random) const {
  Image after = *this;
  for (int node = 0; node < size(); ++node) {
    // Out of four: none, half, most or all of its changes.
    const std::size_t share = std::array{0, 2, 3, 4}[random() % 4];
    for (const Change& change : at(node).unsynced) {
      if (random() % 4 >= share) continue;
      Contents& stored = after.edit(node).stored;
      share < 4 && random() % 4 == 0 ? apply_torn(change, stored, random) : apply(change, stored);
    }
  }
  return after.cut();
}

std::size_t Image::fingerprint(int node) const {
  const Node& here = at(node);
  std::size_t hash = boost::hash_value(std::tie(here.is_folder, here.shown.bytes));
  boost::hash_combine(hash, here.unsynced.size());
  for (const auto& [name, inner] : here.shown.names) boost::hash_combine(hash, std::pair(name, fingerprint(inner)));
  return hash;
}

}  // namespace nilas::crash
