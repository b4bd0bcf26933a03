// A routine as the processor's own code, for one lane. engine/lane_by_lane.cpp says when it is
// used.
//
// The code knows no rules. It does common arithmetic, jumps, and accesses within windows that its
// caller has opened. At anything else it stops, before the step has had any effect, and leaves the
// step to the interpreter: a rare instruction, a division by zero, a bad index, or an address
// outside its window.
#pragma once

#include <memory>

#include "checker/native/lane_values.hpp"

namespace lockstep::checker {

/// The memory that one load or store may use with no analysis watching.
struct MemoryWindow {
  u64 first_address = 0;  ///< as the step's operand has it
  u64 addresses = 0;      ///< from there on, at which the access fits. 0 if the window is closed
  std::byte* data = nullptr;
  /// The bytes at `origins + (offset & origins_mask)` must be 0, which says that the data is set.
  const u8* origins = nullptr;
  u64 origins_mask = 0;
  u64* unset_bytes = nullptr;  ///< the count of origins that are not 0, which a store lowers
};

struct LoggedRead {
  u32 window;
  u32 offset;
};

/// All that the code reads and writes, beside the windows' memory.
struct LaneState {
  static constexpr size_t most_cells = 1024;
  static constexpr size_t most_windows = 256;
  static constexpr size_t longest_log = 512;

  u64 trips_left;  ///< counts down at each jump back, and stops the code at 0
  u64 logged;
  std::array<u64, most_cells> cells;
  std::array<MemoryWindow, most_windows> windows;
  std::array<LoggedRead, longest_log> log;  ///< a full one stops the code
};

class NativeCode {
 public:
  static constexpr u32 no_window = ~0U;

  /// Null if the routine is too large, or the system forbids new code. The processor must be an
  /// x86-64 with AVX2, FMA and BMI2.
  static std::shared_ptr<const NativeCode> compile(const LaneRoutine& routine,
                                                   const PreparedKernel& kernel, bool logs_reads);

  NativeCode(const LaneRoutine& routine, LaneValues own_values)
      : values(std::move(own_values)), first_(routine.first) {}

  /// Returns the step at which it stopped, which has not run. That may lie outside the routine.
  const Step* run(LaneState& state, const Step* from) const {
    return enter_(&state, places_[number_of(*from)]);
  }
  [[nodiscard]] u32 window_of(const Step& step) const { return window_numbers_[number_of(step)]; }

  const LaneValues values;
  u32 windows = 0;
  bool has_private_memory = false;  ///< or else no window may have origins

 private:
  [[nodiscard]] size_t number_of(const Step& step) const {
    return static_cast<size_t>(&step - first_);
  }

  const Step* first_;
  std::shared_ptr<const void> code_;
  const Step* (*enter_)(LaneState*, const void* place) = nullptr;
  std::vector<const void*> places_;  ///< of each step's code
  std::vector<u32> window_numbers_;  ///< by step
};

}  // namespace lockstep::checker
