// The values that one lane needs in a routine, and where its native code keeps each.
//
// How it works. Every slot that the routine mentions gets a cell in memory, to which each
// assignment is written. The values that are used most also have a home in a register of the
// processor, from which they are read. So native code may stop at any step with nothing to save,
// and start at any step by loading the homes. A temporary slot holds integers and floats in turn,
// and is a value for each.
#pragma once

#include <map>
#include <optional>

#include "checker/prepare/prepared_kernel.hpp"

namespace lockstep::checker {

struct LaneValue {
  u32 cell = 0;
  Width width = Width::word;
  bool is_float = false;
  std::optional<int> home = {};     ///< among the registers for its kind
  std::optional<u64> literal = {};  ///< if it is the same in every launch
};

class LaneValues {
 public:
  struct Copy {
    Slot slot;
    u32 cell;
  };
  /// A step whose result depends only on the lane and its call, and the cell that must hold it.
  struct Given {
    const Step* step;
    u32 cell;
  };
  struct Homes {
    size_t for_integers;
    size_t for_floats;
  };

  LaneValues(const LaneRoutine& routine, const PreparedKernel& kernel, Homes homes);

  [[nodiscard]] const LaneValue& result_of(const Step& step, size_t position = 0) const {
    return values[mentions_[static_cast<size_t>(step.slots - first_slot_) + position]];
  }
  [[nodiscard]] const LaneValue& operand_of(const Step& step, size_t position) const {
    return result_of(step, step.result_count + position);
  }
  [[nodiscard]] u32 cell_given_for(const Step& step) const;

  std::vector<LaneValue> values;
  u32 cells = 0;
  std::vector<Copy> constants;
  std::vector<Copy> registers;  ///< that may hold something when a block starts
  std::vector<Copy> temporaries;
  std::vector<Given> given;
  /// The cell of each of the function's parameters. Those that are never read share a spare one.
  std::vector<u32> parameters;

 private:
  struct Usage {
    u64 all = 0;
    u64 as_float = 0;
    u64 as_integer = 0;
  };

  void list_slots(const LaneRoutine& routine);
  void add_mentions(const LaneRoutine& routine, const PreparedKernel& kernel);
  void choose_homes(Homes homes);
  [[nodiscard]] const Given* find_given(const Step& step) const;

  const Slot* first_slot_;
  std::map<Slot, u32> cell_of_;
  std::vector<bool> is_temporary_;  ///< by cell
  std::vector<u32> mentions_;       ///< the value of each result and operand, in order
  std::vector<Usage> usage_;        ///< by value
};

}  // namespace lockstep::checker
