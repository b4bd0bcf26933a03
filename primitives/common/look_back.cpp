#include "primitives/common/look_back.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

namespace lockstep {
namespace {

constexpr u64 lasting_words = 1 << 13;

}  // namespace

std::string look_back_parameters(const Shape& shape, const DeviceInfo& device) {
  // Polls before a look-back gives up on a tile. A GPU's resident groups answer within a few, and
  // on a host the awaited group has often not started.
  const u64 patience = device.kind == DeviceKind::gpu ? 1024 : 3;
  return fmt::format("#define PATIENCE {}\n#define STREAMING {:d}\n#define POLLS_BY_LOADS {:d}\n",
                     patience, shape.algo == "single_pass", shape.polls_by_loads);
}

void enqueue_clear_status(Device& device, Kernel& clear_status, const Shape& shape,
                          const Buffer& status) {
  const u64 groups = std::min({ceil_div(status.count, shape.wg.x), device.info().compute_units,
                               device.max_groups(shape.wg.x)});
  device.launch(clear_status, {{groups}, shape.wg},
                {KernelArg::base_of(status), status.offset, status.count});
}

StatusTables::StatusTables(Device& device, const Program& program, Shape shape, Reuse reuse)
    : device_(device),
      shape_(std::move(shape)),
      reuse_(reuse),
      clear_(program.kernel("clear_status")) {
  if (reuse != Reuse::never && device.info().language == Language::opencl)
    lasting_ = device.allocate((reuse == Reuse::by_turns ? 2 : 1) * lasting_words * sizeof(u64));
}

StatusTables::Table StatusTables::enqueue_empty(const Buffer& in_scratch, u64 tiles) {
  if (lasting_.bytes == 0 || in_scratch.count > lasting_words)
    return enqueue_clear(in_scratch, tiles);
  constexpr u32 epochs = 1 << 29;
  const u32 epoch = std::exchange(next_epoch_, (next_epoch_ + 1) % epochs);
  const Buffer all = lasting_.buffer(ElementType::u64);
  if (epoch == 0) enqueue_clear_status(device_, *clear_, shape_, all);
  if (reuse_ == Reuse::by_epoch) return {all, epoch};
  return {.words = all.slice(epoch % 2 * lasting_words, in_scratch.count),
          .stale = all.slice((epoch + 1) % 2 * lasting_words,
                             std::exchange(words_in_use_, in_scratch.count))};
}

StatusTables::Table StatusTables::enqueue_clear(const Buffer& in_scratch, u64 tiles) {
  if (tiles == 1) return {in_scratch};
  enqueue_clear_status(device_, *clear_, shape_, in_scratch);
  return {in_scratch, 0, shape_.path == Path::native};
}

}  // namespace lockstep
