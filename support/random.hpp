#pragma once

#include <cstdint>
#include <utility>
#include <vector>

namespace lockstep {

/// Value `index` of the SplitMix64 sequence (Steele, Lea and Flood, 2014). Indexing lets threads
/// fill an array in any order, and unlike <random> it is the same on every machine.
constexpr std::uint64_t random_at(std::uint64_t seed, std::uint64_t index) {
  std::uint64_t z = seed + (index + 1) * 0x9e3779b97f4a7c15ULL;
  z = (z ^ (z >> 30U)) * 0xbf58476d1ce4e5b9ULL;
  z = (z ^ (z >> 27U)) * 0x94d049bb133111ebULL;
  return z ^ (z >> 31U);
}

class Random {
 public:
  explicit Random(std::uint64_t seed) : seed_(random_at(seed, 0)) {}

  std::uint64_t next() { return random_at(seed_, drawn_++); }
  std::uint64_t below(std::uint64_t bound) { return next() % bound; }

  template <class T>
  void shuffle(std::vector<T>& items) {
    for (std::size_t left = items.size(); left > 1; --left) {
      std::swap(items[left - 1], items[below(left)]);
    }
  }

 private:
  std::uint64_t seed_;
  std::uint64_t drawn_ = 0;
};

}  // namespace lockstep
