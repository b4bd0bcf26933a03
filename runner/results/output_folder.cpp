#include "runner/results/output_folder.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>

#include <fstream>

#include "support/errors.hpp"
#include "support/text.hpp"

namespace lockstep {
namespace {

constexpr std::array report_extensions = {".json", ".csv"};

/// Refuses to go on if the file exists and does not open as Lockstep's files of that name do.
void require_ours(const fs::path& file, std::initializer_list<std::string_view> signs) {
  std::error_code absent;
  if (!fs::is_regular_file(file, absent) || fs::file_size(file, absent) == 0) return;
  std::string opening(256, '\0');
  std::ifstream(file).read(opening.data(), std::ssize(opening));
  if (std::ranges::all_of(signs, [&](std::string_view sign) { return has_text(opening, sign); }))
    return;
  throw UsageError(
      file.string() +
      " is not Lockstep's, and a run would replace it; move it, or choose another folder with -o");
}

}  // namespace

OutputFolder::OutputFolder(fs::path path) : path_(std::move(path)) {
  make_directories(path_);
  const fs::path journal = path_ / "journal";
  require_ours(journal, {"lockstep journal "});
  for (const std::string stem : {"report", "report.previous", "report.last"}) {
    require_ours(path_ / (stem + ".json"), {"\"schema\"", "\"run\""});
    require_ours(path_ / (stem + ".csv"), {"id,suite,device,status"});
  }
  journal_ = Descriptor(open(journal.c_str(), O_RDWR | O_CREAT | O_APPEND | O_CLOEXEC, 0666));
  if (journal_.get() < 0)
    throw UsageError(fmt::format("cannot write {}: {}", journal.string(), system_message()));
  // A file system without locks is no reason to stop.
  if (flock(journal_.get(), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK)
    throw UsageError("another run is writing to " + path_.string() +
                     "; choose another folder with -o");
  // A killed run leaves the files that it was still writing, such as report.json.71-0.draft.
  for (const auto& entry : fs::directory_iterator(path_)) {
    const auto parts = split(entry.path().filename().string(), '.');
    if (parts.size() == 4 && parts[0] == "report" && is_digits(split(parts[2], '-')[0]) &&
        parts[3] == "draft")
      fs::remove(entry.path());
  }
}

void OutputFolder::keep_previous_reports() const {
  for (const std::string extension : report_extensions) {
    const fs::path report = path_ / ("report" + extension);
    const fs::path previous = path_ / ("report.previous" + extension);
    if (const fs::path aside = path_ / ("report.last" + extension); fs::is_regular_file(aside))
      fs::rename(aside, previous);
    if (!fs::is_regular_file(report)) continue;
    // By a second link, so that the report itself is there until a new one replaces it.
    fs::remove(previous);
    std::error_code cannot_link;
    if (!fs::is_symlink(report)) fs::create_hard_link(report, previous, cannot_link);
    if (!fs::exists(previous)) fs::copy_file(report, previous);
  }
}

void OutputFolder::set_reports_aside() const {
  for (const std::string extension : report_extensions) {
    const fs::path report = path_ / ("report" + extension);
    const fs::path previous = path_ / ("report.previous" + extension);
    if (!fs::is_regular_file(report)) continue;
    const fs::path aside = fs::exists(previous) ? path_ / ("report.last" + extension) : previous;
    if (!fs::is_symlink(report)) {
      fs::rename(report, aside);
      continue;
    }
    fs::copy_file(report, aside, fs::copy_options::overwrite_existing);
    fs::remove(report);
  }
}

void set_reports_aside(const fs::path& folder) {
  if (std::error_code absent; !fs::exists(folder / "report.json", absent)) return;
  try {
    OutputFolder(folder).set_reports_aside();
  } catch (const UsageError&) {
    return;  // They are another run's, or the user's.
  }
}

}  // namespace lockstep
