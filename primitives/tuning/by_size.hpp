// A program has one plan and many sizes. So a plan compiles a version of itself for each range of
// sizes that has a tuned shape of its own, and each call takes the version for its size.
#pragma once

#include <algorithm>
#include <memory>
#include <set>
#include <vector>

#include "primitives/tuning/tuning.hpp"

namespace lockstep {

/// The largest size of each such range, up to `key.n`. With a `typical_size` there is only that.
/// A plan gives `other_limits` where more than the key's shape depends on the size.
std::vector<u64> sizes_to_prepare(const DeviceInfo& device, const TuningKey& key,
                                  std::optional<u64> typical_size, std::set<u64> other_limits = {});

/// Compiles side by side whatever `prepare` would build on `device` one after another.
void compile_ahead(Device& device, const std::function<void(Device&)>& prepare);

/// `Version` may be incomplete wherever a BySize is only moved or destroyed.
template <class Version>
class BySize {
 public:
  /// `make(device, size)` gives a Version that is tuned for `size`. The last takes all larger ones.
  template <class Make>
  BySize(Device& device, std::vector<u64> sizes, Make make) : sizes_(std::move(sizes)) {
    if (sizes_.size() > 1) {
      compile_ahead(device, [&](Device& stand_in) {
        for (const u64 size : sizes_) make(stand_in, size);
      });
    }
    for (const u64 size : sizes_)
      versions_.push_back(std::make_shared<Version>(make(device, size)));
    sizes_.back() = ~u64{0};
  }
  BySize(BySize&&) noexcept = default;
  BySize& operator=(BySize&&) noexcept = default;

  [[nodiscard]] Version& at(u64 n) const {
    return *versions_[static_cast<size_t>(std::ranges::lower_bound(sizes_, n) - sizes_.begin())];
  }
  [[nodiscard]] const Version& largest() const { return *versions_.back(); }
  [[nodiscard]] const std::vector<std::shared_ptr<Version>>& all() const { return versions_; }

  /// Enough for any call of up to `n` items.
  [[nodiscard]] u64 scratch_bytes(u64 n) const {
    u64 bytes = 0;
    for (size_t index = 0; index == 0 || sizes_[index - 1] < n; ++index)
      bytes = std::max(bytes, versions_[index]->scratch_bytes(std::min(n, sizes_[index])));
    return bytes;
  }

 private:
  std::vector<u64> sizes_;
  std::vector<std::shared_ptr<Version>> versions_;
};

}  // namespace lockstep
