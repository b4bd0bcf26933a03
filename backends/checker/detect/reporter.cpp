#include "backends/checker/detect/reporter.hpp"

#include <fmt/format.h>

#include "backends/checker/vendors_files.hpp"
#include "core/errors.hpp"
#include "support/embedded.hpp"
#include "support/text.hpp"
#include "support/text_file.hpp"

namespace lockstep::checker {
namespace {

/// Empty if the file is gone.
std::string source_line(const fs::path& file, u32 line) {
  const auto builtin =
      file.parent_path() == "lockstep" ? embedded_file(file.filename().string()) : std::nullopt;
  std::error_code absent;
  if (!builtin && !fs::is_regular_file(file, absent)) return "";
  const auto lines = split(builtin ? std::string(*builtin) : read_text_file(file), '\n');
  return line - 1 < lines.size() ? lines[line - 1] : "";
}

/// The line, or the part of a long one around the column, with a caret below.
std::string with_caret(std::string text, u32 line, size_t column) {
  constexpr size_t widest = 160;
  if (text.ends_with('\r')) text.pop_back();
  std::ranges::replace(text, '\t', ' ');
  const size_t first = std::min(text.size(), column > widest ? column - widest / 2 : 0);
  return fmt::format("\n{:5} | {}\n      | {:>{}}", line, text.substr(first, widest), "^",
                     std::max<size_t>(1, column - first));
}

std::string coordinates(u64 index, const Extent& extent) {
  if (extent.total() == extent.x) return std::to_string(index);
  if (extent.z == 1) return fmt::format("({}, {})", index % extent.x, index / extent.x);
  return fmt::format("({}, {}, {})", index % extent.x, index / extent.x % extent.y,
                     index / extent.x / extent.y);
}

}  // namespace

const Frame& Reporter::users_frame(u32 site) const {
  const Module& module = job_->module;
  const Frame* frame = &module.frames[module.sites[site].frame];
  while (frame->caller != 0 && is_vendors_file(module.text(frame->file)))
    frame = &module.frames[frame->caller];
  return *frame;
}

std::string Reporter::line_of(u32 site) const {
  const Frame& frame = users_frame(site);
  if (frame.line == 0) return "an unknown line";
  return fmt::format("{}:{}", fs::path(job_->module.text(frame.file)).filename().string(),
                     frame.line);
}

std::string Reporter::who(u64 group, u64 item) const {
  return fmt::format("work-item {} of group {}", coordinates(item, job_->shape.group_size),
                     coordinates(group, job_->shape.groups));
}

std::string Reporter::quoted(const Quote& quote) const {
  const Module& module = job_->module;
  const Frame* frame = &users_frame(quote.site);
  if (frame->line == 0) return "";
  const std::string file = module.text(frame->file);
  std::string text = fmt::format("\n{}:{}:{}: {}", file, frame->line, frame->column, quote.caption);
  if (const std::string line = source_line(file, frame->line); !line.empty())
    text += with_caret(line, frame->line, frame->column);
  for (; frame->caller != 0; frame = &module.frames[frame->caller]) {
    const Frame& caller = module.frames[frame->caller];
    text += fmt::format("\n        in {}, called at {}:{}", module.text(frame->function),
                        module.text(caller.file), caller.line);
  }
  return text;
}

void Reporter::report(const std::string& detector, const std::string& headline,
                      const std::vector<Quote>& quotes, const std::string& remedy) const {
  std::string text = headline;
  for (const Quote& quote : quotes) text += quoted(quote);
  text += fmt::format("\nin the kernel {}, with a grid of {} and groups of {}", kernel(),
                      job_->shape.groups.text(), job_->shape.group_size.text());
  throw Finding(detector, remedy.empty() ? text : text + "\nfix: " + remedy);
}

std::vector<std::string> Reporter::take_notes() {
  const auto notes = std::exchange(notes_, {});
  return {notes.begin(), notes.end()};
}

}  // namespace lockstep::checker
