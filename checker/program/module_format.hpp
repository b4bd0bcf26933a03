// What the lowering tool writes into a module and the scheduler reads from it: the tables that
// describe the code, and the hooks through which the code acts.
#pragma once

#include <array>
#include <cstdint>

namespace lockstep::checker {

/// Says why a value is unspecified, as an index of the launch's origins. 0 is a good value.
using Taint = std::uint32_t;
inline constexpr Taint unset_private = 1;
inline constexpr Taint divided_by_zero = 2;

/// A work-item's stack. The taint of each of its bytes lies this far above the byte.
inline constexpr std::uint64_t stack_bytes = 512 << 10;
/// The most that one function's variables may take, which is also an AMD GPU's limit.
inline constexpr std::uint64_t most_private_bytes = 128 << 10;

// Each shared variable has a window of addresses to itself, and starts in the middle of it, so that
// no index reaches another variable. No host address lies there.
inline constexpr std::uint64_t first_shared_address = std::uint64_t{1} << 62U;
inline constexpr unsigned window_bits = 40;
/// All `extern __shared__` arrays are window 0, and variable `v` is window `v + 1`.
constexpr std::uint64_t window_origin(std::uint64_t window) {
  return first_shared_address + ((2 * window + 1) << (window_bits - 1));
}

enum class Scope : std::uint8_t { wave, group, device };

/// Bits that say which memory a fence or barrier orders. They equal OpenCL's flags.
inline constexpr unsigned orders_shared = 1;
inline constexpr unsigned orders_global = 2;

enum class Atomic : std::uint8_t {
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
  float_subtract,
  float_min,
  float_max,
  wrapping_increment,
  wrapping_decrement,
};

enum class WaveOperation : std::uint8_t {
  sync,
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

/// AMD's instructions that depend on their operands alone.
enum class Arithmetic : std::uint8_t {
  reciprocal,
  reciprocal_root,
  root,
  exp2,
  log2,
  sine_of_turns,
  cosine_of_turns,
  fraction,
  mantissa,
  exponent,
  scale,
  is_of_class,
  median,
  two_over_pi,
  pack_halves,
  signed_field,
  unsigned_field,
  align_bytes,
  permute_bytes,
  signed_product24,
  unsigned_product24,
  byte_differences,
  byte_average,
  signed_dot4,
  unsigned_dot4,
};

/// What a tainted value was about to be used as.
enum class Use : std::uint8_t { branch, address, argument };

/// One place in the code that calls a hook, after inlining.
struct Site {
  enum Flag : std::uint16_t {
    is_atomic = 1,
    is_volatile = 2,
    is_awaited = 4,  ///< a loop goes on or ends by what it reads
    acquires = 8,
    releases = 16,
    has_result = 32,   ///< the code uses what an atomic read
    seeds_swap = 64,   ///< a plain read that only gives a compare-and-swap its first guess
    has_mask = 128,    ///< a `_sync` operation
    in_library = 256,  ///< AMD's device libraries, which know what idle lanes give
    is_legacy = 512,   ///< OpenCL 1.x's `mem_fence`
  };
  static constexpr std::uint16_t any_object = 0;
  static constexpr std::uint16_t first_parameter = 1;
  static constexpr std::uint16_t first_variable = 1024;

  std::uint32_t frame = 0;
  std::uint32_t order = 0;  ///< rises along the function's forward edges
  std::uint16_t depth = 0;  ///< of the loops around it
  std::uint16_t flags = 0;
  std::uint16_t object = any_object;  ///< what the address was derived from
  std::uint8_t bytes = 0;
  std::uint8_t alignment = 1;
  std::uint8_t operation = 0;  ///< an Atomic, a WaveOperation or a Use
  Scope scope = Scope::device;
  std::uint16_t padding = 0;

  [[nodiscard]] bool has(unsigned flag) const { return (flags & flag) != 0; }
  /// A read that learns of the writes before it, and acts on that.
  [[nodiscard]] bool observes() const { return has(has_result | is_awaited); }
};

// Names are offsets into the module's text.

/// A source position, and the call that it was inlined into. Frame 0 is nowhere.
struct Frame {
  std::uint32_t file = 0;
  std::uint32_t function = 0;
  std::uint32_t line = 0;
  std::uint32_t column = 0;
  std::uint32_t caller = 0;
};

struct Variable {
  enum class Kind : std::uint32_t { shared, global, constant };

  std::uint32_t name = 0;
  std::uint32_t symbol = 0;
  std::uint32_t bytes = 0;
  Kind kind = Kind::shared;
};

/// How `lockstep-lower` exits. Any other status is a fault of its own.
enum LoweringStatus : std::uint8_t {
  lowered = 0,
  lowering_found_error = 10,   ///< in the source
  lowering_lacks_model = 11,   ///< of something in the source
  lowering_lacks_symbol = 12,  ///< which another file of the program may define
};

struct Parameter {
  enum class Kind : std::uint16_t { value, pointer, local, structure };

  std::uint32_t bytes = 0;
  Kind kind = Kind::value;
  std::uint16_t is_written = 0;
};

struct KernelEntry {
  std::uint32_t symbol = 0;
  std::uint32_t name = 0;     ///< as the source spells it, with no parameters
  std::uint32_t aliases = 0;  ///< as in kernel_alias.hpp, one after another
  std::uint32_t refusal = 0;  ///< why it cannot be checked, if it cannot
  std::uint32_t first_parameter = 0;
  std::uint32_t parameters = 0;
  std::uint32_t first_use = 0;  ///< in the list of the shared variables that kernels use
  std::uint32_t uses = 0;
  std::uint32_t writes_anywhere = 0;  ///< through a pointer of unknown origin
  std::uint32_t releases = 0;
  std::uint32_t largest_group = 0;                ///< 0 if it states none
  std::array<std::uint32_t, 3> required_group{};  ///< likewise
};

/// HSA's dispatch packet as far as kernels read it, and code object 4's hidden arguments.
struct Dispatch {
  std::uint16_t header = 0;
  std::uint16_t dimensions = 0;
  std::array<std::uint16_t, 4> group_size{};
  std::array<std::uint32_t, 3> grid_size{};
  std::array<std::uint64_t, 5> unused{};
  std::array<std::uint64_t, 32> hidden_arguments{};
};

/// The part of a work-item that its code reads directly.
struct Lane {
  std::array<std::uint32_t, 3> item_id{};
  std::array<std::uint32_t, 3> group_id{};
  std::uint32_t lane = 0;
  Taint taint = 0;  ///< of what the last hook returned
  const Dispatch* dispatch = nullptr;
  std::uint64_t stack_begin = 0;
};

/// All return 64 bits. All but the first two take the Lane and the Site's number, and then the
/// operands given here, as 64 bits each.
enum class Hook : std::uint8_t {
  current_lane,
  compute,  ///< the Arithmetic, the first operand's size, and three operands
  load,     ///< address
  store,    ///< address, bits, taint
  atomic,   ///< address, operand, expected
  copy,     ///< to, from, bytes, taint. The next Site is the read
  fill,     ///< to, byte, bytes
  index,    ///< index, length
  reach,    ///< offset, bytes, size of the private variable
  origin,   ///< address, bytes, and the Site::object that the code chose
  use,      ///< taint
  fence,    ///< spaces, Site flags, Scope
  barrier,  ///< spaces
  wave,     ///< bits, taint, operand, and the mask or else the value for a lane that gets none
  trip,     ///< the number of this trip of a loop
  call,
  returned,
  pause,
  clock,
  print_begin,
  print_value,  ///< bits
  print_end,
  trap,
  count,
};

}  // namespace lockstep::checker
