#pragma once

#include "contracts/contract.hpp"

namespace lockstep {

/// Gathers the wrong items of an array, and says where they lie.
///
/// For each dimension it notes the indices at which some item is wrong, and words that set, as in
/// "the last 8 columns". The wrong items fill the box that these sets span, or only lie within it.
class WrongRegion {
 public:
  /// `sizes` are the contract's expressions for the shape, which name the dimensions.
  WrongRegion(std::vector<u64> shape, std::vector<std::string> sizes);

  void add(u64 index);
  /// Such as "3, 999".
  [[nodiscard]] std::string coordinates_of(u64 index) const;
  /// Such as "the last 8 columns of every row". Empty if there is only one item to speak of.
  [[nodiscard]] std::string text() const;

 private:
  [[nodiscard]] std::string text_of(size_t dimension) const;

  std::vector<u64> shape_;
  std::vector<std::string> sizes_;
  std::vector<std::vector<bool>> has_wrong_item_;  ///< by dimension and index
  u64 count_ = 0;
};

}  // namespace lockstep
