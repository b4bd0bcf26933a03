// A kernel and the functions that it calls, as steps for one width of wave.
#pragma once

#include <deque>
#include <functional>
#include <map>
#include <optional>

#include "checker/prepare/step.hpp"

namespace lockstep::checker {

struct PreparedFunction {
  /// A private variable has `lane_bytes` for each lane, one lane after another.
  struct PrivateVariable {
    u64 offset;
    u32 bytes;
    u32 lane_bytes;
  };

  /// Whether the call has its parameters and results.
  [[nodiscard]] bool suits(const Step& call) const;

  bool is_pure = false;
  std::vector<Step> steps;
  std::vector<Slot> parameters;
  std::vector<Width> result_widths;
  u32 register_bytes = 0;
  std::vector<Slot> unset_at_entry;
  std::vector<PrivateVariable> variables;
  u64 private_bytes = 0;
  // The steps point into these.
  std::vector<Slot> slots;
  std::deque<ChoiceEffect> choices;
  std::deque<LaneRoutine> routines;
};

/// What the code may do, whichever way it runs.
struct KernelTraits {
  bool releases = false;     ///< it has a fence or an ordered atomic
  bool syncs_waves = false;  ///< it has a `__syncwarp` or the like
  bool observes = false;     ///< it uses what an atomic or volatile access reads
  bool allocates = false;
  /// Its groups may wait for each other, so several must be resident.
  bool communicates = false;
  /// It has CUB's look-back, which is written for NVIDIA's GPUs, where groups start in order.
  bool needs_groups_in_order = false;
  /// It computes with unset padding in shared memory, and is known to drop the results.
  bool uses_padding = false;
  /// Unless it has a race, its results are the same in whichever order its groups run.
  bool is_order_free = true;
  bool writes_anywhere = false;
  bool reaches_anywhere = false;  ///< it reads or writes through a pointer from memory
  /// For each store, the arguments and variables that its address was derived from.
  std::vector<std::vector<WaveValue>> written;
};

class PreparedKernel {
 public:
  struct Constant {
    WaveValue value;
    Slot slot;
  };
  /// Gives a function of the program, by its position. It may add to the program's other tables.
  using FunctionSource = std::function<const WaveFunction&(u32)>;

  PreparedKernel(const WaveProgram& program, const FunctionSource& source, const KernelEntry& entry,
                 u32 wave_width, bool counts_blocks,
                 Handlers (*handler_for)(const Step&, const Site&));
  PreparedKernel(const PreparedKernel&) = delete;
  PreparedKernel& operator=(const PreparedKernel&) = delete;

  /// Null unless the kernel may call a function at this address.
  [[nodiscard]] const PreparedFunction* function_at_address(u64 address) const;
  /// The value of a constant that is the same in every launch.
  [[nodiscard]] std::optional<u64> literal_in(Slot slot) const;
  void set_constant(Slot slot, u64 bits);
  [[nodiscard]] std::byte* constants() { return constants_.data()->bytes.data(); }

  const KernelEntry& entry;
  const u32 wave_width;
  /// If it has them, each block starts with a step that counts it. Each has the source frame of
  /// each of its instructions, as the front end's input had them.
  std::optional<std::vector<std::vector<u32>>> counted_blocks;
  const PreparedFunction* body = nullptr;
  std::vector<Site> sites = {Site{}};
  KernelTraits traits;
  std::vector<u32> shared_variables;  ///< positions among the program's
  std::vector<Constant> set_by_launch;
  bool needs_one_core = false;  ///< as an earlier launch showed
  bool was_long = false;        ///< its latest launch, so the next gets all cores from the start

 private:
  friend class FunctionPreparation;

  std::map<u64, PreparedFunction> functions_;
  std::map<WaveValue, Slot> constant_slots_;
  std::map<Slot, u64> literals_;
  u32 constant_bytes_ = Slot::alignment;
  std::vector<SlotBytes> constants_;
  std::map<u32, u32> site_of_frame_;                ///< arithmetic on one line shares a site
  std::optional<std::pair<u8, u8>> global_atomic_;  ///< the operation and size of the latest
};

}  // namespace lockstep::checker
