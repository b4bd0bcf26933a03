#pragma once

#include "checker/analyses/detectors.hpp"
#include "checker/engine/journal.hpp"
#include "checker/engine/lane_by_lane.hpp"
#include "checker/engine/prefetcher.hpp"
#include "support/random.hpp"

namespace lockstep::checker {

/// Runs groups on one thread, as an adversary would: the resident groups and their waves take turns
/// in a random order. It tells its own detectors what happens.
class Core {
 public:
  enum class Mode : u8 {
    alone,
    rehearsing,  ///< alone, silent, and to be undone
    /// Beside other cores. Whatever would depend on their order throws OrderMatters.
    speculating,
  };
  struct Run {
    const LaunchLayout* layout;
    const GroupOrder* order;
    u64 seed;
    Mode mode;
    u32 number;  ///< for the Journal
  };
  /// Gives the next group's turn in the GroupOrder, or nothing.
  using NextGroup = std::function<std::optional<u64>()>;
  /// Called every few turns. It returns the seconds since the launch began, or throws.
  using Watch = std::function<double()>;

  Core(u32 wave_width, FindingSink& sink) : detectors(wave_width, sink) {}

  void begin(const Run& run);
  /// Until there is no next group, and the resident ones have ended. It may be called again.
  void run_groups(const NextGroup& next, const Watch& watch);
  /// After `watch` has thrown. Runs the groups that started before `started` a little further, and
  /// returns where one of them is in a loop that shows no sign of ending.
  std::optional<LoopProbe::Suspect> find_endless_loop(double started);
  [[nodiscard]] u64 groups_done() const { return groups_done_; }
  [[nodiscard]] u64 turns() const { return turns_; }

  Detectors detectors;

  // The rest is for the handlers of steps.

  Prefetcher prefetcher;
  LaneByLane lane_by_lane;

  [[nodiscard]] const LaunchLayout& layout() const { return *run_.layout; }
  [[nodiscard]] PreparedKernel& kernel() const { return *kernel_; }
  /// Null unless the launch may have to be undone.
  [[nodiscard]] Journal* journal() { return run_.mode != Mode::alone ? &journal_ : nullptr; }
  [[nodiscard]] bool is_rehearsing() const { return run_.mode == Mode::rehearsing; }
  [[nodiscard]] bool shares_memory() const { return run_.mode == Mode::speculating; }
  void require_fixed_order() const {
    if (shares_memory()) throw OrderMatters();
  }
  u64 random_below(u64 bound) { return (random_.next() >> 32U) * bound >> 32U; }
  /// A time that only ever rises, in no real unit.
  u64 read_clock() { return clock_ += 1000; }
  [[nodiscard]] u32 polls_before_giving_way() const { return gives_way_at_once_ ? 1 : 16; }
  /// A lane's wait at this site was ended by a lane of its own wave, which had to overtake it.
  void on_lane_freed_by_its_wave(u32 site);

  CallFrame& take_frame(const PreparedFunction& function, u64 lanes);
  void give_back(CallFrame& frame) { spare_frames_.push_back(&frame); }
  /// A frame, and a copy of the step that uses it, where lanes of several paths can meet.
  std::pair<CallFrame*, Step> meeting_place(const Step& step);

 private:
  struct Resident {
    WorkGroup group;
    std::vector<Wave> waves;
  };

  void start_group(Resident& resident, u64 turn);
  /// Returns false once the group has ended.
  template <class OnStep>
  bool run_turn(WorkGroup& group, const OnStep& on_step);
  void end_turn(Wave& wave, size_t place_in_ready);
  bool open_barrier(WorkGroup& group);
  void look_for_spin();

  Run run_ = {};
  PreparedKernel* kernel_ = nullptr;
  Random random_{0};
  Journal journal_;
  std::deque<Resident> slots_;
  std::vector<Resident*> resident_;
  std::deque<CallFrame> frames_;
  std::vector<CallFrame*> spare_frames_;
  PreparedFunction meeting_function_;
  CallFrame meeting_frame_;
  u64 groups_done_ = 0;
  u64 turns_ = 0;
  double seconds_ = 0;  ///< at the latest watch
  u64 clock_ = 0;
  bool gives_way_at_once_ = false;
};

}  // namespace lockstep::checker
