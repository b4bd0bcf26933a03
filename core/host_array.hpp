#pragma once

#include <algorithm>
#include <memory>
#include <span>

#include "core/scalar.hpp"

namespace lockstep {

/// An array in host memory, of a type chosen at run time. Copies share their elements.
class HostArray {
 public:
  HostArray() = default;
  /// The elements start undefined: arrays reach many gigabytes and are always overwritten.
  HostArray(ElementType type, u64 count);

  template <class T>
  static HostArray of(ElementType type, std::span<const T> values) {
    HostArray array(type, values.size());
    std::copy(values.begin(), values.end(), array.as<T>().begin());
    return array;
  }

  [[nodiscard]] ElementType type() const { return type_; }
  [[nodiscard]] u64 size() const { return count_; }
  [[nodiscard]] std::span<std::byte> bytes() const {
    return {data_.get(), count_ * size_of(type_)};
  }

  template <class T>
  [[nodiscard]] std::span<T> as() const {
    if (sizeof(T) != size_of(type_)) throw Error("array viewed as a type of another size");
    return {reinterpret_cast<T*>(data_.get()), count_};
  }

  /// A view of `count` elements from `first` on.
  [[nodiscard]] HostArray slice(u64 first, u64 count) const;
  [[nodiscard]] Scalar at(u64 index) const;
  void set(u64 index, Scalar value) const;

  /// An array over memory that the caller keeps alive.
  static HostArray borrow(ElementType type, std::byte* data, u64 count);

 private:
  ElementType type_ = ElementType::u8;
  u64 count_ = 0;
  std::shared_ptr<std::byte> data_;
};

/// The memory this process may use: the machine's, or its control group's limit if lower.
u64 host_memory_bytes();

}  // namespace lockstep
