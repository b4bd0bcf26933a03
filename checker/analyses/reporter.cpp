#include "checker/analyses/reporter.hpp"

#include <fmt/format.h>

#include "checker/program/vendors_files.hpp"
#include "core/errors.hpp"
#include "support/files.hpp"
#include "support/text.hpp"

namespace lockstep::checker {
namespace {

std::string coordinates(u64 index, const Extent& extent) {
  const auto [x, y, z] = position_in(extent, index);
  if (extent.total() == extent.x) return std::to_string(x);
  return extent.z == 1 ? fmt::format("({}, {})", x, y) : fmt::format("({}, {}, {})", x, y, z);
}

bool names_line(const Waiver& waiver, const Location& source) {
  return waiver.line == source.line && !waiver.path.empty() &&
         source_file_named(source.file) == waiver.path;
}

}  // namespace

void Reporter::begin_launch(const Job& job) {
  job_ = &job;
  seen_.clear();
}

const Frame& Reporter::users_frame(u32 site) const {
  const Module& module = job_->module;
  const Frame* frame = &module.frames[module.sites[site].frame];
  while (frame->caller != 0 && is_vendors_file(module.text(frame->file)))
    frame = &module.frames[frame->caller];
  return *frame;
}

Location Reporter::source_of(u32 site) const {
  const Frame& frame = users_frame(site);
  return {job_->module.text(frame.file), frame.line, frame.column};
}

std::string Reporter::who(u64 group, u64 item) const {
  return fmt::format("work-item {} of group {}", coordinates(item, job_->shape.group_size),
                     coordinates(group, job_->shape.groups));
}

Finding Reporter::diagnose(Finding::Kind kind, const std::string& headline,
                           const std::vector<Quote>& quotes, const std::string& remedy) const {
  const Module& module = job_->module;
  Finding found{kind, headline, {}, remedy};
  for (const Quote& quote : quotes) {
    const Location source = source_of(quote.site);
    if (source.line == 0) continue;
    Location& location = found.locations.emplace_back(with_quote(source, quote.caption));
    for (const Frame* frame = &users_frame(quote.site); frame->caller != 0;
         frame = &module.frames[frame->caller]) {
      const Frame& caller = module.frames[frame->caller];
      location.callers.push_back(fmt::format("in {}, called at {}:{}", module.text(frame->function),
                                             module.text(caller.file), caller.line));
    }
  }
  found.context = fmt::format("in the kernel {}, with a grid of {} and groups of {}", kernel(),
                              job_->shape.groups.text(), job_->shape.group_size.text());
  if (job_->launched_at) found.context += ", launched at " + job_->launched_at();
  return found;
}

bool Reporter::waives(const Finding& found) {
  for (const Waiver& waiver : waivers) {
    const auto is_named = [&](const Location& source) { return names_line(waiver, source); };
    if (waiver.detector != found.detector() || std::ranges::none_of(found.locations, is_named))
      continue;
    note(fmt::format("{}:{}: a {} finding is allowed here: {}", waiver.file, waiver.line,
                     waiver.detector, waiver.reason));
    return true;
  }
  return false;
}

bool Reporter::raise(const Finding& found) {
  if (waives(found)) return false;
  if (!listener) stop(found);
  listener(found);
  return true;
}

void Reporter::stop(const Finding& found) const {
  if (listener) listener(found);
  throw FindingError(found);
}

std::vector<std::string> Reporter::take_notes() {
  const auto notes = std::exchange(notes_, {});
  return {notes.begin(), notes.end()};
}

}  // namespace lockstep::checker
