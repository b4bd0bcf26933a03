// The wave program: all that a front end tells the engine.
//
// A function is a graph of basic blocks. Its instructions work on values, each of which has a
// register for every lane of a wave. A register may be assigned more than once, so there are no phi
// nodes. A front end only translates: the engine orders the blocks, allocates the registers, and
// works out what each access is for.
#pragma once

#include <array>
#include <string>
#include <vector>

#include "checker/program/addresses.hpp"

namespace lockstep::checker {

/// Of a register: 1, 32 or 64 bits a lane. Narrower numbers lie in a word, with zeros above them.
enum class Width : u8 { flag, word, pair };

/// How an instruction reads its registers.
enum class Type : u8 { flag, u32, s32, u64, s64, f16, bf16, f32, f64 };

constexpr Width width_of(Type type) {
  if (type == Type::flag) return Width::flag;
  return type == Type::u64 || type == Type::s64 || type == Type::f64 ? Width::pair : Width::word;
}
constexpr Type bits_of(Width width) {
  return width == Width::flag ? Type::flag : width == Width::word ? Type::u32 : Type::u64;
}
constexpr bool is_float(Type type) { return type >= Type::f16; }
constexpr bool is_half(Type type) { return type == Type::f16 || type == Type::bf16; }
constexpr bool is_signed(Type type) { return type == Type::s32 || type == Type::s64; }

/// The comments give the operands. `mode` is Site::operation.
enum class Op : u8 {
  // Arithmetic, whose one result depends on its operands alone.
  move,
  select,  ///< a flag, the value if it is set, and the value if not
  add,
  subtract,
  multiply,
  multiply_high,
  divide,
  remainder,
  minimum,  ///< of floats, it prefers a number to a NaN
  maximum,
  multiply_add,  ///< of floats, rounded once
  square_root,
  round,  ///< to a whole number. The mode is a Rounding, as it is for all float arithmetic
  bit_and,
  bit_or,
  bit_xor,
  shift_left,  ///< the amount is a word. One of the type's width or more shifts everything out
  shift_right,
  count_ones,     ///< gives a word
  leading_zeros,  ///< likewise
  reverse_bits,
  compare,    ///< the mode is a Comparison
  convert,    ///< from the type `from`. A float that becomes an integer is cut and saturates
  pack,       ///< the low and the high word of a pair
  high_word,  ///< of a pair
  index,      ///< an address, and an index of the type `from` that is scaled by `immediate`
  special,    ///< the mode is a Special, and there are up to four operands
  spoil,      ///< a value, which becomes unset where a flag is set. The mode is the Cause

  // Memory. The first operand is an address, to which `immediate` is added.
  load,    ///< gives consecutive elements of Site::bytes each
  store,   ///< the elements
  atomic,  ///< the mode is an Atomic. The operand and the expected value follow

  wave,     ///< the mode is a WaveOperation: a value, an operand, and the mask or else the fallback
  barrier,  ///< the spaces that it orders. The mode is a BarrierMatch
  fence,    ///< the spaces, Site flags, and the Scope
  pause,
  copies,  ///< the mode is a CopyStep

  position,         ///< the mode is a Position
  private_address,  ///< of the function's variable number `immediate`
  forget,           ///< makes that variable unset
  check_index,      ///< a signed number that must be from 0 to below `immediate`
  check_width,      ///< the width of a shuffle or tile
  clock,
  print_begin,
  print_value,  ///< a pair
  print_end,
  allocate,  ///< a number of bytes
  free,
  count,  ///< the engine's own, at the start of block `immediate` of a kernel whose costs are
          ///< counted
  call,   ///< the function's address, and the arguments

  // One of these ends each block.
  jump,
  branch,  ///< to the first target if its flag is set, and else to the second
  leave,   ///< the function, with its results
  trap,
  not_modelled,  ///< `immediate` is the position in WaveProgram::names of what is lacking
};

constexpr bool is_arithmetic(Op op) { return op < Op::load; }
constexpr bool is_shift(Op op) { return op == Op::shift_left || op == Op::shift_right; }
constexpr bool is_access(Op op) { return op >= Op::load && op <= Op::atomic; }
/// Whether it gives a lane the same result throughout a call.
constexpr bool is_fixed_for_lane(Op op) { return op == Op::position || op == Op::private_address; }

enum class Rounding : u8 { nearest, towards_zero, down, up, nearest_away };

/// Why a value is unset.
enum class Cause : u8 {
  private_variable = 1,
  shared_memory,
  device_memory,
  idle_lane,
  division_by_zero,
  long_shift,
  cut_ballot,
  copy_in_flight,
  count,
};

/// An asynchronous copy is made of ordinary loads and stores, between `begin` and `end`. Its target
/// counts as unset until a wait. Each step has one operand.
enum class CopyStep : u8 {
  begin,
  end,
  commit,       ///< PTX's: closes a group of copies
  await_older,  ///< than so many of the latest groups. For -1, also those that are in no group
  name,         ///< OpenCL's: ends, and gives the copy the operand as its event, or a new one for 0
  await_named,
};

/// Floats compare as false if either is a NaN, except with `not_equal`.
enum class Comparison : u8 { equal, not_equal, less, less_equal };

enum class Position : u8 { item_x, item_y, item_z, group_x, group_y, group_z, lane };

/// What is the same for every work-item of a launch. The first three have an axis each.
/// `grid_barrier` is the address of a cooperative launch's own memory, as two words.
enum class LaunchFact : u8 {
  group_size,
  groups,
  offset,
  dimensions,
  dynamic_shared_bytes,
  grid_barrier
};

/// Of every checker device, each of which holds one work-group at a time.
inline constexpr u64 compute_units = 4;

/// Which barriers count as one. An optimiser may have copied a barrier of the source.
enum class BarrierMatch : u8 { same_instruction, same_source, any };

/// The mode of `print_end` and `trap`. Packed values lie in memory, at the second value's address.
enum class Printing : u8 { listed, packed };

enum class Scope : u8 { wave, group, device };

/// Bits that say which memory a fence or barrier orders. They equal OpenCL's flags.
inline constexpr unsigned orders_shared = 1;
inline constexpr unsigned orders_global = 2;

enum class Atomic : u8 {
  load,
  store,
  exchange,
  compare_exchange,
  add,
  subtract,
  bit_and,
  bit_nand,
  bit_or,
  bit_xor,
  signed_min,
  signed_max,
  unsigned_min,
  unsigned_max,
  float_add,
  flushing_add,  ///< of floats, with subnormals taken and given as zeros
  float_subtract,
  float_min,
  float_max,
  wrapping_increment,
  wrapping_decrement,
};

enum class WaveOperation : u8 {
  sync,  ///< the operand is the spaces that it orders
  ballot,
  match,
  pull,  ///< from the lane that the operand names
  push,
  first_lane,
  swizzle,
  dpp,
  own_row,  ///< permlane16
  other_row,
};

/// Rarer arithmetic. One that a GPU approximates gives the rounded true value here.
enum class Special : u8 {
  // On floats.
  exp,
  exp2,
  exp10,
  log,
  log2,
  log10,
  sine,
  cosine,
  sine_of_turns,
  cosine_of_turns,
  hyperbolic_tangent,
  modulo,
  fraction,
  mantissa,
  exponent,
  scale,
  is_of_class,  ///< not of halves
  median,
  two_over_pi,
  // On words.
  signed_field,
  unsigned_field,
  permute_bytes,
  byte_differences,
  byte_average,
  signed_dot4,
  unsigned_dot4,
  // On the low and high pairs of two unsigned numbers of 128 bits.
  wide_quotient_low,
  wide_quotient_high,
};

/// What the analyses need to know of an instruction.
struct Site {
  enum Flag : u16 {
    is_atomic = 1,
    is_volatile = 2,
    acquires = 8,
    releases = 16,
    is_legacy = 512,   ///< OpenCL 1.x's `mem_fence`
    has_mask = 128,    ///< a `_sync` operation
    in_library = 256,  ///< AMD's device libraries, which know what idle lanes give
    /// A mask must be exactly the lanes that arrive, or a store holds no padding.
    is_strict = 1024,
    may_be_padding = 2048,  ///< even the first byte of this store

    // The engine works these out.
    is_awaited = 4,      ///< a loop goes on or ends by what it reads
    has_result = 32,     ///< the code uses what an atomic read
    seeds_swap = 64,     ///< a plain read that only gives a compare-and-swap its first guess
    only_counts = 4096,  ///< an atomic that adds 1, and whose result is not used
  };

  u32 frame = 0;
  u16 flags = 0;
  u8 bytes = 0;  ///< of one element
  u8 alignment = 1;
  u8 operation = 0;
  Scope scope = Scope::device;
  /// 1 + the `__restrict__` parameter that the engine found the address to come from, or 0.
  u8 through = 0;
  /// For a compiler that will merge neighbouring accesses: which of the 3 words before this one's
  /// first, that word, and the 3 after it are used in one stretch of code. The lowest bit is for
  /// the earliest.
  u8 neighbours = 0;

  [[nodiscard]] bool has(unsigned flag) const { return (flags & flag) != 0; }
  void set(unsigned flag, bool applies = true) {
    if (applies) flags = static_cast<u16>(flags | flag);
  }
  /// An atomic or volatile access, which may carry a flag between work-items.
  [[nodiscard]] bool signals() const { return has(is_atomic | is_volatile); }
  /// A read that learns of the writes before it, and acts on that.
  [[nodiscard]] bool observes() const { return has(has_result | is_awaited); }
};

/// A position in WaveFunction::values.
using ValueId = u32;

struct WaveValue {
  enum class Kind : u8 {
    in_register,
    constant,          ///< `bits`
    argument,          ///< `bytes` at offset `bits` of the kernel's parameter `index`
    argument_address,  ///< of parameter `index`, plus `bits`
    variable_address,  ///< of the program's variable `index`, plus `bits`
    launch_fact,       ///< the LaunchFact `index`, along axis `bits`
  };

  Kind kind = Kind::in_register;
  Width width = Width::word;
  u16 bytes = 0;
  u32 index = 0;
  u64 bits = 0;

  auto operator<=>(const WaveValue&) const = default;
};

struct Instruction {
  Op op = Op::move;
  Type type = Type::u32;
  Type from = Type::u32;
  Site site = {};
  i64 immediate = 0;
  std::vector<ValueId> results = {};
  std::vector<ValueId> operands = {};
  std::vector<u32> targets = {};  ///< blocks
  u32 statement = 0;  ///< the same for all that one instruction of the front end's input became
};

using BasicBlock = std::vector<Instruction>;

struct WaveFunction {
  std::string name;
  /// Its result depends on its arguments alone, and is unset if one of them is.
  bool is_pure = false;
  bool is_called_through_pointer = false;
  std::vector<WaveValue> values = {};
  std::vector<ValueId> parameters = {};  ///< none in a kernel
  std::vector<u32> private_bytes = {};   ///< of each variable that has an address
  std::vector<BasicBlock> blocks = {};   ///< the first is the entry
};

/// A source position, and the call that it was inlined into. Frame 0 is nowhere.
struct SourceFrame {
  u32 file = 0;  ///< in WaveProgram::names
  u32 function = 0;
  u32 line = 0;
  u32 column = 0;
  u32 caller = 0;
};

struct Variable {
  /// A hidden one is the front end's own. It starts as zeros, and no limit counts it.
  enum class Kind : u8 { shared, hidden_shared, dynamic_shared, global, constant, managed };
  /// Eight bytes of the first value that are the address of a variable, plus what they hold.
  struct Relocation {
    u64 offset;
    u64 variable;
  };

  std::string name;
  std::string symbol;
  Kind kind = Kind::shared;
  u64 bytes = 0;
  std::vector<u8> first_value = {};  ///< zeros follow
  std::vector<Relocation> relocations = {};

  [[nodiscard]] bool is_shared() const { return kind <= Kind::dynamic_shared; }
};

struct Parameter {
  enum class Kind : u32 { value, pointer, local, structure };

  u32 bytes = 0;
  Kind kind = Kind::value;
  u32 alignment = 1;
  u32 is_restricted = 0;  ///< a pointer with `__restrict__`
};

struct KernelEntry {
  std::string symbol;
  std::string name;          ///< as the source spells it, with no parameters
  std::string aliases = {};  ///< as in kernel_alias.hpp, one after another
  u32 function = 0;
  std::vector<Parameter> parameters = {};
  u32 largest_group = 0;                ///< 0 if it states none
  std::array<u32, 3> required_group{};  ///< likewise
};

struct WaveProgram {
  std::vector<std::string> names = {""};
  std::vector<SourceFrame> frames = {{}};
  std::vector<Variable> variables;
  std::vector<WaveFunction> functions;
  std::vector<KernelEntry> kernels;
};

}  // namespace lockstep::checker
