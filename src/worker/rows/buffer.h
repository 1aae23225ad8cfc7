#pragma once

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <new>
#include <span>
#include <utility>

namespace nilas::worker {

/// A vector of plain values that leaves new ones unset, since they are about to be overwritten.
template <typename T>
class Buffer {
 public:
  Buffer() = default;
  Buffer(Buffer&& other) noexcept { swap(other); }
  Buffer& operator=(Buffer&& other) noexcept {
    Buffer(std::move(other)).swap(*this);
    return *this;
  }
  ~Buffer() { std::free(data_); }  // NOLINT(bugprone-multi-level-*)

  [[nodiscard]] T* data() { return data_; }
  [[nodiscard]] const T* data() const { return data_; }
  [[nodiscard]] T* begin() { return data_; }
  [[nodiscard]] T* end() { return data_ + size_; }
  [[nodiscard]] const T* begin() const { return data_; }
  [[nodiscard]] const T* end() const { return data_ + size_; }
  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] bool empty() const { return size_ == 0; }
  [[nodiscard]] std::size_t memory_bytes() const { return capacity_ * sizeof(T); }
  T& operator[](std::size_t index) { return data_[index]; }
  const T& operator[](std::size_t index) const { return data_[index]; }

  void resize(std::size_t size) {
    if (size > capacity_) reallocate(std::max(size, capacity_ + (capacity_ / 2)));
    size_ = size;
  }

  /// Returns the first of the new values.
  T* extend(std::size_t count) {
    resize(size_ + count);
    return end() - count;
  }

  void push_back(T value) { *extend(1) = value; }

  void append(std::span<const T> values) {
    if (!values.empty()) std::memcpy(extend(values.size()), values.data(), values.size_bytes());
  }

  /// Moves the values from `index` on to a new buffer.
  Buffer split_off(std::size_t index) {
    Buffer tail;
    tail.append({data_ + index, size_ - index});
    size_ = index;
    return tail;
  }

 private:
  void swap(Buffer& other) noexcept {
    std::swap(data_, other.data_);
    std::swap(size_, other.size_);
    std::swap(capacity_, other.capacity_);
  }

  void reallocate(std::size_t capacity) {
    void* moved = std::realloc(data_, capacity * sizeof(T));  // NOLINT(bugprone-multi-level-*)
    if (moved == nullptr) throw std::bad_alloc();
    data_ = static_cast<T*>(moved);
    capacity_ = capacity;
  }

  T* data_ = nullptr;
  std::size_t size_ = 0;
  std::size_t capacity_ = 0;
};

}  // namespace nilas::worker
