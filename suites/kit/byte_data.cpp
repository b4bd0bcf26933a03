#include "suites/kit/byte_data.hpp"

#include <cmath>

#include "suites/kit/data.hpp"
#include "support/random.hpp"

namespace lockstep {
namespace {

/// Words of a made-up language, the first few far more common than the rest, and now and then a
/// passage that repeats an earlier one.
void write_text(Random& random, std::span<u8> bytes) {
  constexpr std::string_view letters = "eeeetttaaooiinnsshrdlcumwfgypb";
  for (size_t at = 0; at < bytes.size();) {
    if (at > 16 && random.below(32) == 0) {
      const size_t end = std::min<size_t>(bytes.size(), at + 8 + random.below(40));
      for (size_t from = random.below(at); at < end;) bytes[at++] = bytes[from++];
      continue;
    }
    Random word(random.below(u64{2} << random.below(12)));
    for (u64 left = 2 + word.below(7); left > 0 && at < bytes.size(); --left) {
      bytes[at++] = static_cast<u8>(left == 1 ? ' ' : letters[word.below(letters.size())]);
    }
  }
}

/// Each Fibonacci word is the last followed by the one before, which is also its own beginning.
void write_fibonacci(u8 first, std::span<u8> bytes) {
  size_t shorter = 1;
  size_t length = 2;
  for (size_t at = 0; at < bytes.size(); ++at) {
    if (at == length + shorter) shorter = std::exchange(length, at);
    bytes[at] = at < 2 ? static_cast<u8>(first + at) : bytes[at - length];
  }
}

}  // namespace

std::vector<std::string> byte_kinds() {
  std::vector<std::string> kinds(data_kinds.begin(), data_kinds.end());
  kinds.insert(kinds.end(), {"text", "periodic", "fibonacci", "zero_tail"});
  return kinds;
}

void generate_bytes(std::string_view kind, u64 seed, std::span<u8> bytes) {
  Random random(seed);
  if (kind == "text") {
    write_text(random, bytes);
  } else if (kind == "periodic") {
    const size_t period = 2 + random.below(std::min<size_t>(bytes.size() / 4 + 1, 62));
    for (size_t at = 0; at < bytes.size(); ++at) {
      bytes[at] = at < period ? static_cast<u8>(random.next()) : bytes[at - period];
    }
  } else if (kind == "fibonacci") {
    write_fibonacci(random.below(2) == 0 ? 0 : 'a', bytes);
  } else if (kind == "zero_tail") {
    write_text(random, bytes);
    std::ranges::replace(bytes, u8{'e'}, u8{0});
    std::ranges::fill(
        bytes.last(std::min<size_t>(bytes.size(), 1 + random.below(bytes.size() / 3 + 2))), 0);
  } else {
    const HostArray items = generate(kind, ElementType::u8, bytes.size(), seed);
    std::ranges::copy(items.as<u8>(), bytes.begin());
  }
}

}  // namespace lockstep
