#include "checker/runtime/call_stack.hpp"

#include <execinfo.h>
#include <fmt/format.h>

#include <map>

#include "checker/program/vendors_files.hpp"
#include "support/process.hpp"
#include "support/text.hpp"

namespace lockstep::checker {

CallStack CallStack::here(const void* handlers_caller) {
  std::array<void*, 64> frames{};
  const auto depth = static_cast<size_t>(backtrace(frames.data(), frames.size()));
  CallStack stack;
  size_t kept = 0;
  for (size_t index = 0; index < depth && kept < stack.addresses_.size(); ++index) {
    const auto address = reinterpret_cast<u64>(frames[index]);
    if (address >> 32U != 0) continue;
    // A return address may already belong to the next line.
    const bool is_interrupted = index > 0 && frames[index - 1] == handlers_caller;
    stack.addresses_[kept] = static_cast<u32>(address - (is_interrupted ? 0 : 1));
    ++kept;
  }
  return stack;
}

std::vector<Location> CallStack::lines() const {
  static auto& known = *new std::map<decltype(addresses_), std::vector<Location>>;
  const auto [entry, is_new] = known.try_emplace(addresses_);
  if (!is_new) return entry->second;
  Command command{{"addr2line", "-i", "-e", fs::read_symlink("/proc/self/exe")}};
  for (const u32 address : addresses_) command.words.push_back(fmt::format("{:#x}", address));
  for (std::string place : split(run_command(command).output, '\n')) {
    place = place.substr(0, place.find(" (discriminator"));
    const size_t colon = place.rfind(':');
    const std::string number = place.substr(colon + 1);
    if (!is_digits(number) || number == "0" || is_vendors_file(place)) continue;
    entry->second.push_back({fs::path(place.substr(0, colon)).lexically_normal(),
                             static_cast<u32>(std::stoul(number))});
  }
  return entry->second;
}

Location CallStack::line() const {
  const auto all = lines();
  return all.empty() ? Location{} : all.front();
}

}  // namespace lockstep::checker
