#include "checker/analyses/vector_clock.hpp"

#include <array>
#include <bit>

namespace lockstep::checker {

struct VectorClock::Node {
  u64 key;       ///< a leaf's, or any key below a branch
  u64 bit = 0;   ///< the highest in which the keys below differ; 0 in a leaf
  u32 time = 0;  ///< a leaf's
  std::array<Tree, 2> sides = {};

  [[nodiscard]] size_t side_of(u64 other) const { return (other & bit) != 0 ? 1 : 0; }
};

VectorClock::VectorClock(u64 key, u32 time) : root_(std::make_shared<Node>(Node{key, 0, time})) {}

u32 VectorClock::time_of(u64 key) const {
  const Node* node = root_.get();
  if (node == nullptr) return 0;
  while (node->bit != 0) node = node->sides[node->side_of(key)].get();
  return node->key == key ? node->time : 0;
}

VectorClock::Tree VectorClock::merged(const Tree& a, const Tree& b) {
  if (a == nullptr || a == b) return b;
  if (a->bit < b->bit) return merged(b, a);
  const u64 difference = std::bit_floor(a->key ^ b->key);
  Node node{a->key, std::max(a->bit, difference)};
  if (node.bit == 0) return a->time >= b->time ? a : b;
  if (difference > a->bit) {
    node.sides[node.side_of(a->key)] = a;
    node.sides[node.side_of(b->key)] = b;
  } else if (a->bit == b->bit) {
    node.sides = {merged(a->sides[0], b->sides[0]), merged(a->sides[1], b->sides[1])};
  } else {
    node.sides = a->sides;
    Tree& side = node.sides[node.side_of(b->key)];
    side = merged(side, b);
  }
  // Sharing what has not changed is what keeps later joins short.
  if (node.sides == a->sides) return a;
  return node.sides == b->sides ? b : std::make_shared<Node>(std::move(node));
}

}  // namespace lockstep::checker
