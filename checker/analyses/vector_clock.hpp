#pragma once

#include <memory>

#include "core/element_type.hpp"

namespace lockstep::checker {

/// A sparse vector clock: for each key, the tick below which all accesses happen before its owner.
///
/// It is a Patricia tree that is never changed (Okasaki and Gill, "Fast Mergeable Integer Maps",
/// 1998). Clocks that came from each other share their nodes, so a chain of n groups that each
/// pass on their whole clock costs n log n, where copies would cost n squared.
class VectorClock {
 public:
  VectorClock() = default;
  VectorClock(u64 key, u32 time);

  [[nodiscard]] bool is_empty() const { return root_ == nullptr; }
  /// 0 for an unknown key.
  [[nodiscard]] u32 time_of(u64 key) const;
  /// Keeps the later time of each key.
  void join(const VectorClock& other) {
    if (other.root_ != nullptr && other.root_ != root_) root_ = merged(root_, other.root_);
  }

 private:
  struct Node;
  using Tree = std::shared_ptr<const Node>;

  static Tree merged(const Tree& a, const Tree& b);

  Tree root_;
};

}  // namespace lockstep::checker
