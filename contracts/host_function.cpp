#include "contracts/host_function.hpp"

#include <fmt/format.h>
#include <sys/mman.h>
#include <unistd.h>

#include <csignal>
#include <cstring>

#include "contracts/trial_store.hpp"
#include "core/finding.hpp"
#include "suites/kit/expression.hpp"
#include "support/stopwatch.hpp"
#include "support/text.hpp"

namespace lockstep {
namespace {

bool is_code(const fs::path& file, bool is_python) {
  return is_python
             ? file.extension() == ".py"
             : contains(std::array{".h", ".hpp", ".hh", ".inc", ".c", ".cpp"}, file.extension());
}

void gather_named_files(const fs::path& source, bool is_python, std::set<fs::path>& found) {
  if (!found.insert(source).second) return;
  const std::string text = read_file(source);
  std::error_code unreadable;
  for (const auto& entry : fs::directory_iterator(source.parent_path(), unreadable)) {
    const fs::path& path = entry.path();
    if (path.stem().empty() || !mentions(text, path.stem().string())) continue;
    if (entry.is_directory(unreadable)) {
      for (const auto& inner : fs::recursive_directory_iterator(path, unreadable)) {
        if (inner.is_regular_file(unreadable) && is_code(inner, is_python)) found.insert(inner);
      }
    } else if (entry.is_regular_file(unreadable) && is_code(path, is_python)) {
      gather_named_files(path, is_python, found);
    } else if (path.extension() == ".npy" && has_text(text, path.filename().string())) {
      found.insert(path);
    }
  }
}

}  // namespace

void HostCall::fail(const std::string& problem, std::string_view output) const {
  std::vector<std::string> values;
  values.reserve(contract.axes.size());
  for (const AxisList& list : contract.axes) values.push_back(list.axis + "=" + subject[list.axis]);
  throw FindingError({Finding::Kind::bad_reference,
                      fmt::format("the {} {} in {}, at {}, {}{}{}", function.role, function.name,
                                  function.source.filename().string(), join(values, " "), problem,
                                  trim(output).empty() ? "" : "\n", trim(output)),
                      {{function.source}}});
}

void HostCall::await(const std::function<bool()>& is_done, Process& process,
                     OutputCapture& output) const {
  for (const Stopwatch clock; !is_done(); work.on_wait()) {
    if (work.timeout == 0 || clock.seconds() < work.timeout) continue;
    process.send_signal(SIGUSR1);
    static_cast<void>(process.ends_within(500));
    fail(fmt::format("did not end in {} s; --timeout gives it longer", work.timeout),
         output.take(4000));
  }
}

ArrayInMemory::ArrayInMemory() : file_(memfd_create("lockstep-array", MFD_CLOEXEC)) {
  if (file_.get() < 0) throw SystemError("cannot make a file in memory: " + system_message());
}

void ArrayInMemory::resize(u64 bytes) const {
  if (ftruncate(file_.get(), static_cast<off_t>(bytes)) != 0)
    throw SystemError("cannot make a file in memory: " + system_message());
}

void ArrayInMemory::write_at(u64 offset, std::span<const std::byte> bytes) const {
  lseek(file_.get(), static_cast<off_t>(offset), SEEK_SET);
  file_.write_all(as_text(bytes), "an array to memory");
}

std::string ArrayInMemory::path() const {
  return fmt::format("/proc/{}/fd/{}", getpid(), file_.get());
}

HostArray ArrayInMemory::read(ElementType type, u64 count) const {
  HostArray items(type, count);
  read_items(path(), items);
  return items;
}

std::string describe_ending(int status) {
  const char* signal = status > 128 ? sigabbrev_np(status - 128) : nullptr;
  return signal != nullptr ? fmt::format("crashed with SIG{}", signal)
                           : fmt::format("exited with status {}", status);
}

std::set<fs::path> files_of(const HostFunction& function) {
  std::set<fs::path> found;
  gather_named_files(function.source, function.is_python(), found);
  return found;
}

}  // namespace lockstep
