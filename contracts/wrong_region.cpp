#include "contracts/wrong_region.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "support/text.hpp"

namespace lockstep {

WrongRegion::WrongRegion(std::vector<u64> shape, std::vector<std::string> sizes)
    : shape_(std::move(shape)), sizes_(std::move(sizes)) {
  for (const u64 size : shape_) has_wrong_item_.emplace_back(size);
}

void WrongRegion::add(u64 index) {
  ++count_;
  for (size_t dimension = shape_.size(); dimension-- > 0; index /= shape_[dimension])
    has_wrong_item_[dimension][index % shape_[dimension]] = true;
}

std::string WrongRegion::coordinates_of(u64 index) const {
  std::vector<u64> coordinates(shape_.size());
  for (size_t dimension = shape_.size(); dimension-- > 0; index /= shape_[dimension])
    coordinates[dimension] = index % shape_[dimension];
  return fmt::format("{}", fmt::join(coordinates, ", "));
}

std::string WrongRegion::text_of(size_t dimension) const {
  const size_t from_last = shape_.size() - 1 - dimension;
  const std::string noun = shape_.size() == 1 ? "item"
                           : from_last == 0   ? "column"
                           : from_last == 1   ? "row"
                                              : "`" + sizes_[dimension] + "` slice";
  const std::vector<bool>& is_wrong = has_wrong_item_[dimension];
  const u64 size = is_wrong.size();
  u64 count = 0;
  u64 first = 0;
  u64 last = 0;
  u64 step = 0;
  bool is_even = true;
  for (u64 index = 0; index < size; ++index) {
    if (!is_wrong[index]) continue;
    if (count == 0) first = index;
    if (count == 1) step = index - last;
    is_even &= count++ < 2 || index - last == step;
    last = index;
  }
  const std::string several = count == 1 ? noun : fmt::format("{} {}s", count, noun);
  if (count == size) return "every " + noun;
  if (first + count == size) return "the last " + several;
  if (last + 1 == count) return "the first " + several;
  if (count == 1) return fmt::format("{} {}", noun, first);
  if (last - first + 1 == count) return fmt::format("{}s {} to {}", noun, first, last);
  if (count == 2) return fmt::format("{}s {} and {}", noun, first, last);
  if (is_even) return fmt::format("{}s {}, {} and so on to {}", noun, first, first + step, last);
  return fmt::format("{} from {} to {}", several, first, last);
}

std::string WrongRegion::text() const {
  std::vector<std::string> parts;
  u64 box = 1;
  for (size_t dimension = shape_.size(); dimension-- > 0;) {
    if (shape_[dimension] == 1) continue;
    parts.push_back(text_of(dimension));
    box *= static_cast<u64>(std::ranges::count(has_wrong_item_[dimension], true));
  }
  return (box == count_ ? "" : "within ") + join(parts, " of ");
}

}  // namespace lockstep
