// The bytes that one queued task used, for finding races between tasks (runtime/task_races.hpp).
#pragma once

#include <memory>
#include <unordered_map>

#include "checker/analyses/reporter.hpp"
#include "checker/engine/access.hpp"

namespace lockstep::checker {

/// How a task uses a byte. A flag's write is a `volatile` one, and a loop that waits for it reads
/// atomically.
enum class Touch : u8 { read, write, atomic_read, atomic_update, flag_write };

constexpr bool is_writing(Touch touch) {
  return touch != Touch::read && touch != Touch::atomic_read;
}
/// Whether two tasks need an order if they use one byte in these ways.
bool need_order(Touch first, Touch second);

/// A range of addresses, or some of the bytes of one page.
struct ByteSet {
  static constexpr u64 page_bytes = DeviceMemory::page_bytes;
  using Bits = std::array<u64, page_bytes / 64>;

  [[nodiscard]] u64 first_page() const { return begin / page_bytes; }
  [[nodiscard]] u64 last_page() const { return (end - 1) / page_bytes; }
  /// The part that lies in one of its pages.
  [[nodiscard]] ByteSet in_page(u64 page) const;
  [[nodiscard]] std::optional<u64> first_shared_with(const ByteSet& other) const;
  /// Both must lie in one page.
  [[nodiscard]] bool covers(const ByteSet& other) const;

  u64 begin;
  u64 end;
  std::shared_ptr<const Bits> bits =
      {};  ///< a bit for each byte of the page, or null if it has no gaps
};

struct Footprint {
  /// All that one source line used in one way.
  struct Part {
    Touch touch;
    std::string verb;                ///< such as "writes"
    Location line = {};              ///< in a kernel. Unknown for other tasks
    bool may_be_polled = false;      ///< by the host, since it is written as a flag is
    std::vector<ByteSet> sets = {};  ///< in order of address
  };
  struct Rows {
    u64 first;
    u64 width;
    u64 height = 1;
    u64 pitch = 0;
  };

  void add(Touch touch, const std::string& verb, const Rows& rows);

  std::vector<Part> parts;
  bool has_fence = false;
};

/// Gathers the footprint of one core's part of a launch.
class FootprintRecorder {
 public:
  explicit FootprintRecorder(const Reporter& reporter) : reporter_(reporter) {}

  void begin_launch();
  void record(const Access& access);
  void record_read(u32 site, u64 position, u64 bytes) {
    line_of(site, false).mark(position, position + bytes);
  }
  void add_to(Footprint& footprint);

 private:
  struct Line {
    void mark(u64 begin, u64 end);

    Footprint::Part part;
    std::unordered_map<u64, ByteSet::Bits> pages = {};
    /// Pages that were used lately, by a hash of their numbers.
    std::array<std::pair<u64, ByteSet::Bits*>, 128> recent = {};
  };

  Line& line_of(u32 site, bool writes);

  const Reporter& reporter_;
  std::map<std::tuple<std::string, u32, Touch, bool>, Line> lines_;
  std::vector<std::array<Line*, 2>> by_site_;  ///< for its reads and for its writes
};

}  // namespace lockstep::checker
