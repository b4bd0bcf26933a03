#include "checker/prepare/prepared_kernel.hpp"

#include <algorithm>
#include <cstring>
#include <set>

#include "checker/prepare/lane_routines.hpp"
#include "checker/prepare/purposes.hpp"
#include "checker/prepare/register_slots.hpp"
#include "checker/prepare/straight_arms.hpp"
#include "checker/program/vendors_files.hpp"
#include "core/errors.hpp"

namespace lockstep::checker {
namespace {

/// Whether a set of such atomics leaves the same value in any order.
bool commutes(Atomic operation) {
  return operation >= Atomic::add && operation <= Atomic::unsigned_max &&
         operation != Atomic::bit_nand;
}

/// Only arithmetic may overwrite its own operand, so any other instruction gets a copy.
WaveFunction with_operands_kept(WaveFunction function) {
  for (BasicBlock& block : function.blocks) {
    for (size_t at = 0; at < block.size(); ++at) {
      for (size_t position = 0;
           !is_arithmetic(block[at].op) && position < block[at].operands.size(); ++position) {
        const ValueId operand = block[at].operands[position];
        if (std::ranges::count(block[at].results, operand) == 0) continue;
        const auto copy = static_cast<ValueId>(function.values.size());
        function.values.push_back({.width = function.values[operand].width});
        block[at].operands[position] = copy;
        const Instruction move{.type = bits_of(function.values[copy].width),
                               .site = {.frame = block[at].site.frame},
                               .results = {copy},
                               .operands = {operand}};
        block.insert(block.begin() + static_cast<std::ptrdiff_t>(at++), move);
      }
    }
  }
  return function;
}

}  // namespace

bool PreparedFunction::suits(const Step& call) const {
  const auto width = [](Slot slot) { return slot.width(); };
  const std::span arguments = call.operands().subspan(1);
  if (!std::ranges::equal(arguments, parameters, {}, width, width)) return false;
  if (std::ranges::equal(call.results(), result_widths, {}, width)) return true;
  const bool never_returns = std::ranges::count(steps, Op::leave, &Step::op) == 0;
  return never_returns;
}

class FunctionPreparation {
 public:
  FunctionPreparation(const WaveProgram& program, const WaveFunction& source,
                      PreparedKernel& kernel, PreparedFunction& made)
      : program_(program),
        kernel_(kernel),
        made_(made),
        graph_(with_operands_kept(source)),
        pointers_(graph_, program),
        registers_(graph_, kernel.wave_width) {}

  void run(Handlers (*handler_for)(const Step&, const Site&)) {
    mark_purposes_of_reads(graph_);
    lay_out_frame();
    const std::vector<BasicBlock>& blocks = graph_.function.blocks;
    size_t slots = 0;
    size_t steps = 0;
    for (u32 block = 0; block < blocks.size(); ++block) {
      first_steps_.push_back(steps += counting_steps());
      steps += blocks[block].size() - (falls_through(block) ? 1 : 0);
      for (const Instruction& one : blocks[block])
        slots += one.results.size() + one.operands.size();
    }
    made_.slots.reserve(slots);
    made_.steps.resize(steps);
    for (u32 block = 0; block < blocks.size(); ++block) {
      if (kernel_.counted_blocks) {
        Step& step = made_.steps[first_steps_[block] - 1] = step_that_counts(blocks[block]);
        step.run = handler_for(step, {});
      }
      for (size_t at = 0; at < blocks[block].size() - (falls_through(block) ? 1 : 0); ++at) {
        Step& step = made_.steps[first_steps_[block] + at] = step_for(blocks[block][at], block);
        step.run = handler_for(step, kernel_.sites[step.site]);
        add_traits(blocks[block][at]);
        if (is_access(step.op))
          kernel_.sites[step.site].through = restricted_source_of(blocks[block][at]);
      }
    }
    for (const FlowGraph::Loop& loop : graph_.loops) mark_bounds(loop);
    mark_straight_arms(made_.steps, kernel_.sites);
  }

  [[nodiscard]] const FlowGraph& graph() const { return graph_; }

 private:
  /// No jump is needed to the next block, unless other lanes may be waiting there.
  [[nodiscard]] bool falls_through(u32 block) const {
    return graph_.successors(block) == std::vector{block + 1} &&
           graph_.predecessors[block + 1].size() == 1;
  }
  [[nodiscard]] const Step* start_of(u32 block) const {
    return &made_.steps[first_steps_[block] - counting_steps()];
  }
  [[nodiscard]] size_t counting_steps() const { return kernel_.counted_blocks ? 1 : 0; }

  Step step_that_counts(const BasicBlock& block) {
    std::vector<u32>& frames = kernel_.counted_blocks->emplace_back();
    for (const Instruction& one : block) {
      // An assembler needs no instruction for most of these.
      const bool is_free = one.op == Op::move || one.op == Op::jump || one.op == Op::forget ||
                           one.op == Op::private_address || one.op == Op::check_index ||
                           one.op == Op::check_width;
      if (!is_free && counted_statements_.insert(one.statement).second)
        frames.push_back(one.site.frame);
    }
    return {.op = Op::count, .immediate = static_cast<i64>(kernel_.counted_blocks->size() - 1)};
  }

  void lay_out_frame() {
    const WaveFunction& function = graph_.function;
    made_.is_pure = function.is_pure;
    made_.register_bytes = registers_.frame_bytes();
    for (const ValueId value : function.parameters) made_.parameters.push_back(slot_of(value));
    for (const ValueId value : registers_.read_too_early())
      made_.unset_at_entry.push_back(slot_of(value));
    for (const u32 bytes : function.private_bytes) {
      // With a power of two, all lanes' items would compete for a few of the cache's sets.
      const u32 lane_bytes = (bytes + 15) / 16 * 16 | (bytes > 64 ? 16 : 0);
      made_.variables.push_back({made_.private_bytes, bytes, lane_bytes});
      made_.private_bytes += u64{lane_bytes} * kernel_.wave_width;
    }
  }

  Slot slot_of(ValueId id) {
    if (graph_.is_register(id)) return registers_.slot_of(id);
    const WaveValue& value = graph_.function.values[id];
    const auto [entry, is_new] = kernel_.constant_slots_.try_emplace(value);
    if (is_new)
      entry->second = Slot::next_in(kernel_.constant_bytes_, value.width, kernel_.wave_width, true);
    return entry->second;
  }

  u32 site_for(const Instruction& instruction) {
    const auto number = static_cast<u32>(kernel_.sites.size());
    if (is_arithmetic(instruction.op) && instruction.op != Op::spoil) {
      const auto [entry, is_new] =
          kernel_.site_of_frame_.try_emplace(instruction.site.frame, number);
      if (!is_new) return entry->second;
    }
    // The race detector keeps a site's number in this many bits.
    if (number >> 20U != 0) throw NotModelled("error: the kernel is too large for the checker");
    kernel_.sites.push_back(instruction.site);
    return number;
  }

  Step step_for(const Instruction& instruction, u32 block) {
    Step step{.op = instruction.op,
              .type = instruction.type,
              .from = instruction.from,
              .mode = instruction.site.operation,
              .site = site_for(instruction),
              .result_count = static_cast<u16>(instruction.results.size()),
              .operand_count = static_cast<u16>(instruction.operands.size()),
              .immediate = instruction.immediate,
              .slots = made_.slots.data() + made_.slots.size()};
    for (const auto* values : {&instruction.results, &instruction.operands}) {
      for (const ValueId value : *values) made_.slots.push_back(slot_of(value));
    }
    if (step.result_count > 0) {
      step.result = step.slots[0];
      if (registers_.is_temporary(instruction.results[0])) step.kept_lanes = 0;
    }
    const std::array first_operands = {&step.a, &step.b, &step.c};
    for (size_t at = 0; at < std::min<size_t>(3, step.operand_count); ++at)
      *first_operands.at(at) = step.operands()[at];
    for (size_t at = 0; at < instruction.targets.size(); ++at)
      step.targets.at(at) = start_of(instruction.targets[at]);
    if (is_shift(step.op)) {
      const WaveValue& amount = graph_.function.values[instruction.operands[1]];
      const u64 width = width_of(step.type) == Width::pair ? 64 : 32;
      if (amount.kind == WaveValue::Kind::constant && amount.bits < width)
        step.immediate = static_cast<i64>(amount.bits);
    }
    if (step.op == Op::atomic && step.mode == static_cast<u8>(Atomic::add) &&
        !instruction.site.has(Site::has_result)) {
      const WaveValue& amount = graph_.function.values[instruction.operands[1]];
      kernel_.sites[step.site].set(Site::only_counts,
                                   amount.kind == WaveValue::Kind::constant && amount.bits == 1);
    }
    if (step.op == Op::branch) step.choice = effect_of_choice(block);
    if (step.op == Op::leave) {
      made_.result_widths.clear();
      for (const Slot slot : step.operands()) made_.result_widths.push_back(slot.width());
    }
    return step;
  }

  const ChoiceEffect* effect_of_choice(u32 block) {
    const auto choice = choice_after(block, graph_, pointers_, program_.functions);
    if (!choice) return nullptr;
    std::set<ValueId> assigned;
    for (const u32 arm : choice->arms) {
      for (const Instruction& instruction : graph_.function.blocks[arm]) {
        std::ranges::copy_if(
            instruction.results, std::inserter(assigned, assigned.end()),
            [&](ValueId value) { return registers_.is_held_at(value, choice->join); });
      }
    }
    ChoiceEffect& effect = made_.choices.emplace_back(ChoiceEffect{start_of(choice->join)});
    for (const ValueId value : assigned) effect.assigned.push_back(slot_of(value));
    return &effect;
  }

  void mark_bounds(const FlowGraph::Loop& loop) {
    for (const auto& [block, comparison] : bounds_of(loop, graph_)) {
      const auto at = static_cast<size_t>(comparison - graph_.function.blocks[block].data());
      made_.steps[first_steps_[block] + at].targets[0] = start_of(loop.last);
    }
  }

  [[nodiscard]] u8 restricted_source_of(const Instruction& access) const {
    const std::vector<Parameter>& parameters = kernel_.entry.parameters;
    std::vector<WaveValue> roots = pointers_.roots_of(access.operands[0]);
    std::erase_if(roots, [&](const WaveValue& root) {
      return root.kind == WaveValue::Kind::argument &&
             parameters[root.index].kind == Parameter::Kind::value;
    });
    const bool is_one = roots.size() == 1 && roots[0].kind == WaveValue::Kind::argument;
    return is_one && parameters[roots[0].index].is_restricted != 0
               ? static_cast<u8>(roots[0].index + 1)
               : 0;
  }

  void add_traits(const Instruction& instruction) {
    KernelTraits& traits = kernel_.traits;
    const Site& site = instruction.site;
    const Op op = instruction.op;
    traits.releases |= op == Op::fence || (op == Op::atomic && site.has(Site::releases));
    traits.syncs_waves |= op == Op::wave && site.operation == static_cast<u8>(WaveOperation::sync);
    traits.allocates |= op == Op::allocate || op == Op::free;
    traits.is_order_free &= op != Op::allocate && op != Op::free && op != Op::clock;
    if (!is_access(op)) return;
    traits.uses_padding |= is_within(program_, site, thrusts_set_operations);
    traits.observes |= site.observes() || (op == Op::load && site.signals());
    if (pointers_.is_local(instruction.operands[0])) return;
    const std::vector<WaveValue> roots = pointers_.roots_of(instruction.operands[0]);
    traits.reaches_anywhere |= roots.empty();
    if (op == Op::store || (op == Op::atomic && site.operation != static_cast<u8>(Atomic::load))) {
      traits.writes_anywhere |= roots.empty();
      if (std::ranges::count(traits.written, roots) == 0) traits.written.push_back(roots);
    }
    if (!site.signals()) return;
    traits.communicates |= op == Op::load || site.observes();
    traits.needs_groups_in_order |= is_in_vendors_look_back(program_, site);
    traits.is_order_free &= op == Op::atomic && !site.observes() && !site.has(Site::releases) &&
                            commutes(static_cast<Atomic>(site.operation));
    const std::pair kind(site.operation, site.bytes);
    traits.is_order_free &= kernel_.global_atomic_.value_or(kind) == kind;
    kernel_.global_atomic_ = kind;
  }

  const WaveProgram& program_;
  PreparedKernel& kernel_;
  PreparedFunction& made_;
  FlowGraph graph_;
  PointerSources pointers_;
  RegisterSlots registers_;
  std::vector<size_t> first_steps_;  ///< of each block, after the one that counts it
  std::set<u32> counted_statements_;
};

PreparedKernel::PreparedKernel(const WaveProgram& program, const FunctionSource& source,
                               const KernelEntry& own_entry, u32 width, bool counts_blocks,
                               Handlers (*handler_for)(const Step&, const Site&))
    : entry(own_entry), wave_width(width) {
  if (counts_blocks) counted_blocks.emplace();
  for (std::vector<u32> open = {entry.function}; !open.empty();) {
    const u32 number = open.back();
    open.pop_back();
    const auto [made, is_new] = functions_.try_emplace(function_address(number));
    if (!is_new) continue;
    FunctionPreparation preparation(program, source(number), *this, made->second);
    preparation.run(handler_for);
    for (const BasicBlock& block : preparation.graph().function.blocks) {
      for (const Instruction& call : block) {
        if (call.op != Op::call) continue;
        const auto callee = callee_of(call, preparation.graph().function);
        if (callee) open.push_back(*callee);
        for (u32 other = 0; !callee && other < program.functions.size(); ++other) {
          if (program.functions[other].is_called_through_pointer) open.push_back(other);
        }
      }
    }
  }
  body = function_at_address(function_address(entry.function));
  constants_.resize(constant_bytes_ / Slot::alignment + 1);
  for (const auto& [value, slot] : constant_slots_) {
    if (value.kind == WaveValue::Kind::constant) {
      set_constant(slot, value.bits);
      literals_.emplace(slot, value.bits);
      continue;
    }
    set_by_launch.push_back({value, slot});
    if (value.kind == WaveValue::Kind::variable_address &&
        program.variables[value.index].is_shared() &&
        std::ranges::count(shared_variables, value.index) == 0)
      shared_variables.push_back(value.index);
  }
  mark_lane_routines(functions_, *this);
}

const PreparedFunction* PreparedKernel::function_at_address(u64 address) const {
  const auto found = functions_.find(address);
  return found == functions_.end() ? nullptr : &found->second;
}

std::optional<u64> PreparedKernel::literal_in(Slot slot) const {
  const auto found = literals_.find(slot);
  return found == literals_.end() ? std::nullopt : std::optional(found->second);
}

void PreparedKernel::set_constant(Slot slot, u64 bits) {
  std::byte* lanes = constants() + slot.offset();
  if (slot.width() == Width::flag) {
    *reinterpret_cast<u64*>(lanes) = 0 - (bits & 1U);
  } else if (slot.width() == Width::word) {
    std::fill_n(reinterpret_cast<u32*>(lanes), wave_width, static_cast<u32>(bits));
  } else {
    std::fill_n(reinterpret_cast<u64*>(lanes), wave_width, bits);
  }
}

}  // namespace lockstep::checker
