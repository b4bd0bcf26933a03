// The host's side of look_back.inc.
#pragma once

#include "primitives/common/kept_words.hpp"
#include "primitives/shape.hpp"

namespace lockstep {

/// A single pass over this many bytes has so few tiles that a large GPU starts them all at once.
inline constexpr u64 few_tiles_bytes = 16 << 20;

/// Whether a single pass over `n` items takes the form that look_back.inc has for FEW_TILES.
bool has_few_tiles(const DeviceInfo& device, const Shape& shape, u64 n, u64 item_bytes);

/// PATIENCE, STREAMING and FEW_TILES.
std::string look_back_parameters(const Shape& shape, const DeviceInfo& device,
                                 bool has_few_tiles = false);

/// The size of a table of status words for values of `acc`, with the two counts that follow it.
u64 status_table_words(u64 tiles, ElementType acc);

/// How many tiles of `type` ahead a group prefetches.
u32 tiles_to_prefetch(const Shape& shape, ElementType type);

/// Gives each single pass an empty table of status words.
class StatusTables {
 public:
  struct Table {
    Buffer words;
    bool may_overlap;  ///< as Launch::overlaps_previous, for the pass
  };

  /// For few tiles, a table of `kept_words` lasts between calls. Otherwise that is 0.
  StatusTables(Device& device, const Shape& shape, const Program& program, u64 kept_words);

  /// The kept table if that is as large as `scratch`, and else `scratch`, with its first `cleared`
  /// words emptied. A lone tile reads none.
  Table enqueue_empty(const Buffer& scratch, u64 cleared, u64 tiles);

 private:
  Device* device_;
  Shape shape_;
  std::unique_ptr<Kernel> clear_status_;
  std::optional<KeptWords> kept_;
};

}  // namespace lockstep
