#include "cli/progress_bar.hpp"

#include <fmt/format.h>
#include <sys/ioctl.h>
#include <unistd.h>

namespace lockstep {
namespace {

constexpr const char* wipe_line = "\r\x1b[K";

size_t terminal_width() {
  winsize size{};
  return ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col : 80;
}

}  // namespace

ProgressBar::ProgressBar(double log_period)
    : is_terminal_(isatty(STDERR_FILENO) != 0 && environment("TERM") != "dumb"),
      log_period_(log_period) {}

void ProgressBar::wipe() {
  if (std::exchange(is_drawn_, false)) std::fputs(wipe_line, stderr);
}

std::string ProgressBar::describe(const Progress& progress) const {
  std::string line = fmt::format("{}/{} {}", progress.done, progress.total, activity_);
  if (progress.failed > 0) line += fmt::format(", {} failed", progress.failed);
  if (progress.done > done_before_activity_) {
    const auto left = static_cast<u64>(since_activity_.seconds() *
                                       static_cast<double>(progress.total - progress.done) /
                                       static_cast<double>(progress.done - done_before_activity_));
    line += fmt::format(", {}:{:02} left", left / 60, left % 60);
  }
  return line;
}

void ProgressBar::show(const Progress& progress) {
  // Devices differ a thousandfold in speed, so the estimate uses only the current one's.
  const bool is_new = progress.activity != activity_;
  if (is_new) {
    activity_ = progress.activity;
    done_before_activity_ = progress.done;
    since_activity_.restart();
  }
  const double period = !is_terminal_ ? log_period_ : is_new ? 0 : 0.1;
  if (since_drawn_.seconds() < period) return;
  since_drawn_.restart();
  if (!is_terminal_) return fmt::print(stderr, "lockstep: {}\n", describe(progress));
  is_drawn_ = true;
  constexpr size_t bar_width = 20;
  const size_t filled = bar_width * progress.done / std::max<size_t>(progress.total, 1);
  const std::string line =
      fmt::format("[{:<{}}] {}", std::string(filled, '#'), bar_width, describe(progress));
  std::fputs((wipe_line + line.substr(0, terminal_width() - 1)).c_str(), stderr);
}

}  // namespace lockstep
