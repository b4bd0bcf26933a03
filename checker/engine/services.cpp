// The steps that ask where a work-item is, check a value, print, allocate or stop.

#include <cstdio>
#include <cstring>
#include <numeric>

#include "checker/engine/access.hpp"
#include "checker/engine/core.hpp"
#include "checker/engine/handlers.hpp"
#include "checker/engine/printing.hpp"
#include "checker/engine/vectorised.hpp"

namespace lockstep::checker {
namespace {

constexpr auto first_group_axis = static_cast<u8>(Position::group_x);

const Step* run_position(Wave& wave, const Step& step) {
  static constexpr auto lane_numbers = [] {
    std::array<u32, most_lanes> numbers{};
    std::iota(numbers.begin(), numbers.end(), 0);
    return numbers;
  }();
  if (step.mode < first_group_axis) {
    set_words(wave, step, &wave.core->layout().item_ids[step.mode][wave.first_item]);
  } else if (step.mode == static_cast<u8>(Position::lane)) {
    set_words(wave, step, lane_numbers.data());
  } else {
    set_words(wave, step, wave.group->id[step.mode - first_group_axis]);
  }
  return step.next();
}

const Step* set_pairs(Wave& wave, const Step& step, u64 value) {
  u64* results = wave.frame->at<u64>(step.result);
  for_each_lane(wave.active, [&](u32 lane) { results[lane] = value; });
  return step.next();
}

const Step* run_private_address(Wave& wave, const Step& step) {
  return set_pairs(wave, step, fixed_result(wave, step, 0));
}

const Step* run_forget(Wave& wave, const Step& step) {
  wave.frame->forget(static_cast<size_t>(step.immediate), wave.active);
  return step.next();
}

const Step* run_count(Wave& wave, const Step& step) {
  wave.core->detectors.on_block(static_cast<size_t>(step.immediate), wave.active);
  return step.next();
}

const Step* run_clock(Wave& wave, const Step& step) {
  return set_pairs(wave, step, wave.core->read_clock());
}

[[gnu::noinline]] void report_index(Wave& wave, const Step& step, u32 lane) {
  const u64 bits = wave.frame->read(step.a, lane);
  const i64 index = step.a.width() == Width::word ? static_cast<i32>(bits) : static_cast<i64>(bits);
  wave.core->detectors.on_bad_index(wave, lane, step.site, index, step.immediate);
}

template <class Index>
Handler index_check() {
  return vectorised<const Step*, Wave&, const Step&>([](auto level, Wave& wave, const Step& step) {
    const Index* indices = wave.frame->at<Index>(step.a);
    const auto length =
        static_cast<Index>(std::min<u64>(static_cast<u64>(step.immediate), ~Index{0} / 2));
    const u64 beyond =
        wave.active & lanes_where<Index>(level, wave.existing, [&](size_t first, size_t lane) {
          return (indices + first)[lane] >= length;
        });
    if (beyond != 0) report_index(wave, step, first_lane(beyond));
    return step.next();
  });
}

const Step* run_check_width(Wave& wave, const Step& step) {
  const u32* widths = wave.frame->at<u32>(step.a);
  const u32 most = wave.core->kernel().wave_width;
  for_each_lane(
      step.a.is_constant() ? lane_bit(first_lane(wave.active)) : wave.active, [&](u32 lane) {
        if (!std::has_single_bit(widths[lane]) || widths[lane] > most)
          wave.core->detectors.on_bad_width(wave, lane, step.site, static_cast<i32>(widths[lane]));
      });
  return step.next();
}

/// 0 if it is out of bounds.
u64 read_value(Wave& wave, u32 lane, u32 site, u64 address, u32 bytes) {
  std::array<u64, most_lanes + 1> addresses = {};
  addresses.at(lane) = address;
  u64 bits = 0;
  if (Access access;
      locate(wave, {addresses.data(), 0, site, bytes, false}, lane_bit(lane), access))
    std::memcpy(&bits, access.data + access.offsets.at(lane), bytes);
  return bits;
}

std::string read_text(Wave& wave, u32 lane, u32 site, u64 address) {
  std::string text;
  while (const u64 letter = read_value(wave, lane, site, address + text.size(), 1))
    text += static_cast<char>(letter);
  return text;
}

std::string printed_text(Wave& wave, u32 lane, const Step& step) {
  if (wave.printed.empty() || wave.printed[lane].empty()) return "";
  const std::vector<u64>& values = wave.printed[lane];
  const auto text_at = [&](u64 address) { return read_text(wave, lane, step.site, address); };
  const bool is_packed = step.mode == static_cast<u8>(Printing::packed);
  if (step.op == Op::trap && is_packed) return "assertion `" + text_at(values[0]) + "' failed";
  u64 used = 0;
  const auto next_value = [&](u32 bytes) {
    if (!is_packed) return ++used < values.size() ? values[used] : 0;
    used = (ceil_div(used, bytes) + 1) * bytes;
    return read_value(wave, lane, step.site, values[1] + used - bytes, bytes);
  };
  return format_printf(text_at(values[0]), next_value, text_at);
}

const Step* run_print(Wave& wave, const Step& step) {
  wave.core->require_fixed_order();
  wave.printed.resize(most_lanes);
  for_each_lane(wave.active, [&](u32 lane) {
    if (step.op == Op::print_begin) wave.printed[lane].clear();
    if (step.op == Op::print_value) wave.printed[lane].push_back(wave.frame->read(step.a, lane));
    if (step.op != Op::print_end) return;
    const std::string text = printed_text(wave, lane, step);
    if (!wave.core->is_rehearsing()) std::fwrite(text.data(), 1, text.size(), stdout);
  });
  return step.next();
}

const Step* run_trap(Wave& wave, const Step& step) {
  // A failed `assert` prints, and then traps.
  const std::string said = printed_text(wave, first_lane(wave.active), step);
  const size_t assertion = said.find("assertion");
  wave.core->detectors.on_trap(
      wave, step.site,
      assertion == std::string::npos
          ? "it traps, or reaches code that must not be reached"
          : said.substr(assertion, said.find_last_not_of(".\n") + 1 - assertion));
}

const Step* run_not_modelled(Wave& wave, const Step& step) {
  const WaveProgram& program = wave.core->layout().job.module.program();
  wave.core->detectors.on_not_modelled(step.site,
                                       program.names[static_cast<size_t>(step.immediate)]);
}

const Step* run_allocate(Wave& wave, const Step& step) {
  const std::string name =
      "memory from malloc or new at " + wave.core->detectors.reporter().line_of(step.site);
  for_each_lane(wave.active, [&](u32 lane) {
    Region* region = wave.core->layout().memory.allocate(wave.frame->read(step.a, lane),
                                                         [name] { return std::string(name); });
    if (region != nullptr) region->is_from_kernel = true;
    wave.frame->write(step.result, lane, region != nullptr ? region->address : 0);
  });
  return step.next();
}

const Step* run_free(Wave& wave, const Step& step) {
  if (!settle(wave)) return wave.pause(&step);
  DeviceMemory& memory = wave.core->layout().memory;
  const std::string ending = " and freed at " + wave.core->detectors.reporter().line_of(step.site);
  for_each_lane(wave.active, [&](u32 lane) {
    const u64 address = wave.frame->read(step.a, lane);
    if (address == 0) return;
    Region* region = memory.find(address);
    if (region == nullptr || region->data == nullptr || region->address != address ||
        !region->is_from_kernel)
      return wave.core->detectors.on_bad_free(wave, lane, step.site, address);
    region->describe = [name = region->describe() + ending] { return name; };
    memory.release(*region);
  });
  return step.next();
}

}  // namespace

u64 fixed_result(const Wave& wave, const Step& step, u32 lane) {
  if (step.op == Op::private_address)
    return variable_origin(Zone::own,
                           wave.frame->first_variable + static_cast<u64>(step.immediate));
  if (step.mode < first_group_axis) return wave.core->layout().item_ids[step.mode][wave.item(lane)];
  return step.mode == static_cast<u8>(Position::lane)
             ? lane
             : wave.group->id[step.mode - first_group_axis];
}

Handler service_handler(const Step& step) {
  switch (step.op) {
    case Op::position:
      return run_position;
    case Op::private_address:
      return run_private_address;
    case Op::forget:
      return run_forget;
    case Op::check_index:
      return step.a.width() == Width::word ? index_check<u32>() : index_check<u64>();
    case Op::check_width:
      return run_check_width;
    case Op::clock:
      return run_clock;
    case Op::count:
      return run_count;
    case Op::allocate:
      return run_allocate;
    case Op::free:
      return run_free;
    case Op::trap:
      return run_trap;
    case Op::not_modelled:
      return run_not_modelled;
    default:
      return run_print;
  }
}

}  // namespace lockstep::checker
