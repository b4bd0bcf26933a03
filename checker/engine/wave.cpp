#include "checker/engine/wave.hpp"

#include <algorithm>
#include <utility>

#include "checker/engine/handlers.hpp"

namespace lockstep::checker {
namespace {

using PathState = Path::State;

/// A path inside a call counts as being at that call.
bool is_behind(const Path& a, const Path& b) {
  if (a.is_ahead != b.is_ahead) return b.is_ahead;
  auto first = std::pair(a.frame, a.step);
  auto second = std::pair(b.frame, b.step);
  while (first.first != second.first) {
    auto& deeper = first.first->depth >= second.first->depth ? first : second;
    deeper = {deeper.first->caller, deeper.first->call};
  }
  return first.second != second.second ? first.second < second.second
                                       : a.frame->depth < b.frame->depth;
}

bool may_be_joined(const Path& path) { return path.state < PathState::awaits_named_lanes; }

}  // namespace

void Wave::run_in(CallFrame& called, u64 lanes) {
  frame = &called;
  active = lanes;
  idle = living & ~lanes;
  next_join = called.function->steps.data() + called.function->steps.size();
  are_paths_plain_ = !is_ahead && choices.empty();
  for (const Path& other : paths) {
    if (other.frame == frame && may_be_joined(other)) next_join = std::min(next_join, other.step);
    are_paths_plain_ &= other.frame == frame && other.state == PathState::ready && !other.is_ahead;
  }
  if (are_paths_plain_ && paths.size() > 1) std::ranges::sort(paths, std::greater(), &Path::step);
  // Every jump must then look for the ends of the choices.
  if (!choices.empty()) next_join = called.function->steps.data();
}

void Wave::split_off(u64 lanes, const Step* at, Path::State state) {
  are_paths_plain_ &= state == PathState::ready;
  size_t place = paths.size();
  paths.emplace_back();
  for (; place > 0 && paths[place - 1].step < at; --place) paths[place] = paths[place - 1];
  paths[place] = {at, frame, lanes, state, is_ahead};
  active &= ~lanes;
  idle |= lanes;
  next_join = std::min(next_join, at);
}

void Wave::set_aside(u64 lanes, const Step* at) {
  const auto same = std::ranges::find_if(paths, [&](const Path& path) {
    return path.step == at && path.frame == frame && path.state == PathState::ready &&
           path.is_ahead == is_ahead;
  });
  if (same == paths.end()) return split_off(lanes, at);
  same->lanes |= lanes;
}

const Step* Wave::change_path_at(const Step* target) {
  if (!are_paths_plain_) return wait(target, PathState::ready);
  if (paths.back().step < target) {
    const auto same = std::ranges::find(paths, target, &Path::step);
    if (same == paths.end()) split_off(active, target);
    if (active != 0) same->lanes |= std::exchange(active, 0);
    target = paths.back().step;
  }
  for (; !paths.empty() && paths.back().step == target; paths.pop_back())
    active |= paths.back().lanes;
  idle = living & ~active;
  next_join = paths.empty() ? frame->function->steps.data() + frame->function->steps.size()
                            : paths.back().step;
  return target;
}

const Step* Wave::wait(const Step* at, Path::State state) {
  split_off(active, at, state);
  return take_next_path();
}

bool Wave::has_lanes_behind(const Step* at) const {
  const Path own{at, frame, active, PathState::ready, is_ahead};
  return std::ranges::any_of(paths, [&](const Path& other) {
    if (other.frame == frame && other.step == at) return may_be_joined(other);
    return other.state != PathState::at_barrier && is_behind(other, own);
  });
}

bool Wave::can_run(const Path& path) const {
  if (path.state != PathState::awaits_lanes_behind) return path.state == PathState::ready;
  return must_go_on || std::ranges::none_of(paths, [&](const Path& other) {
           return other.state != PathState::at_barrier && is_behind(other, path);
         });
}

const Step* Wave::take_next_path() {
  polls = 0;
  bool has_laggard = false;
  bool has_masked = false;
  for (const Path& path : paths) {
    has_laggard |= !path.is_ahead && path.state != PathState::at_barrier;
    has_masked |= path.state == PathState::awaits_named_lanes;
  }
  if (has_masked) hold_meetings(*this);
  const Path* next = nullptr;
  for (Path& path : paths) path.is_ahead &= has_laggard;
  for (const Path& path : paths) {
    if (can_run(path) && (next == nullptr || is_behind(path, *next))) next = &path;
  }
  if (next == nullptr) {
    bool has_woken = false;
    for (Path& path : paths) {
      if (path.state != PathState::gave_way) continue;
      path.state = PathState::ready;
      has_woken = true;
    }
    return pause(has_woken ? take_next_path() : nullptr);
  }
  const Step* at = next->step;
  CallFrame* in = next->frame;
  u64 lanes = 0;
  is_ahead = true;
  for (size_t index = paths.size(); index-- > 0;) {
    const Path path = paths[index];
    if (path.step != at || path.frame != in || !may_be_joined(path)) continue;
    lanes |= path.lanes;
    is_ahead &= path.is_ahead;
    paths[index] = paths.back();
    paths.pop_back();
  }
  if (!choices.empty()) close_choices(*this, *in, at, lanes);
  run_in(*in, lanes);
  return at;
}

const Step* Wave::after_poll(const Step* at, u32 patience) {
  has_polled = true;
  if (++polls < patience || paths.empty()) return pause(at);
  for (Path& path : paths) path.is_ahead |= path.state != PathState::gave_way;
  const Step* next = wait(at, PathState::gave_way);
  return next != nullptr ? pause(next) : nullptr;
}

const Step* Wave::end_slice(const Step* at) {
  for (Path& path : paths) {
    if (path.state == PathState::gave_way) path.state = PathState::ready;
  }
  const Step* next = paths.empty() ? go_to(at) : wait(at, PathState::ready);
  return next != nullptr ? pause(next) : nullptr;
}

void Wave::pass_barrier() {
  for (Path& path : paths)
    path = {path.step->next(), path.frame, path.lanes, PathState::ready, false};
  step = take_next_path();
}

}  // namespace lockstep::checker
