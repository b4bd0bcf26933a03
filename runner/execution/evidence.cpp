#include "runner/execution/evidence.hpp"

#include <fmt/format.h>
#include <boost/algorithm/string/replace.hpp>

#include "formats/array_file.hpp"
#include "support/text.hpp"

namespace lockstep {

Evidence::Evidence(Device& device, fs::path folder) : device_(device), folder_(std::move(folder)) {
  make_directories(folder_);
  trace_.on_change = [this](const Trace&) { save_trace(); };
  device.set_trace(&trace_);
}

void Evidence::before_run(const Trial& trial) {
  trace_.launches.clear();
  save("input", trial.inputs);
  save("expected", trial.expected);
  for (const auto& entry : trial.expected) fs::remove(folder_ / ("actual-" + entry.first + ".npy"));
}

void Evidence::save(const std::string& role, const HostArrays& arrays) const {
  constexpr u64 largest_saved = 256 << 20;
  for (const auto& [name, items] : arrays) {
    if (items.bytes().size() > largest_saved) continue;
    save_array(folder_ / fmt::format("{}-{}.npy", role, name), items);
  }
}

void Evidence::save_trace() const {
  if (!trace_.launches.empty()) {
    write_file(folder_ / "launches.txt", join(trace_.launches, "\n") + "\n");
    return;
  }
  const size_t builds = trace_.builds.size();
  const std::string suffix = builds > 1 ? fmt::format("-{}", builds) : "";
  const char* extension = device_.info().language == Language::hip ? "hip" : "cl";
  const CompilerInput& build = trace_.builds.back();
  std::string source = build.text;
  std::string options = shell_line(build.options);
  if (const std::string copies = build.headers ? build.headers->folder() : ""; !copies.empty()) {
    // The cache may drop the copies of the headers, so they are saved too.
    const fs::path saved = fs::absolute(folder_) / ("headers" + suffix);
    fs::remove_all(saved);
    build.headers->write_copies(saved);
    boost::replace_all(source, copies, saved.string());
    boost::replace_all(options, copies, saved.string());
  }
  write_file(folder_ / fmt::format("source{}.{}", suffix, extension), source);
  write_file(folder_ / fmt::format("options{}.txt", suffix), options + "\n");
}

}  // namespace lockstep
