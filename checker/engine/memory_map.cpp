#include "checker/engine/memory_map.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace lockstep::checker {

MemoryMap::MemoryMap(const Job& job) {
  lay_out_shared(job);
  list_regions(job);
  join_overlaps();
}

void MemoryMap::lay_out_shared(const Job& job) {
  const Module& module = job.module;
  windows_.resize(module.window_of_parameter(job.arguments.size()));
  const auto add = [&](u64 number, u64 bytes, std::string name) {
    windows_[number] = {shared_bytes_, bytes, std::move(name)};
    shared_bytes_ += ceil_div(bytes, 4) * 4;
  };
  add(0, job.shape.dynamic_shared_bytes, "dynamic shared memory");
  for (const u32 index : module.shared_variables_of(job.kernel)) {
    const Variable& variable = module.variables[index];
    add(index + 1, variable.bytes, fmt::format("shared '{}'", module.text(variable.name)));
  }
  const auto parameters = module.parameters_of(job.kernel);
  for (size_t index = 0; index < parameters.size(); ++index) {
    if (parameters[index].kind != Parameter::Kind::local) continue;
    add(module.window_of_parameter(index), job.arguments[index].local_bytes,
        fmt::format("local argument {}", index));
  }
}

void MemoryMap::list_regions(const Job& job) {
  const Module& module = job.module;
  const auto parameters = module.parameters_of(job.kernel);
  // by_object_ points into it.
  regions_.reserve(job.buffers.size() + parameters.size() + module.variables.size());
  by_object_.resize(Site::first_variable + module.variables.size());
  const auto add = [&](Region region, bool may_be_written) {
    return &regions_.emplace_back(Mapped{std::move(region), Place::unwatched, may_be_written});
  };
  for (const Region& buffer : job.buffers) add(buffer, job.kernel.writes_anywhere != 0);
  for (size_t index = 0; index < parameters.size(); ++index) {
    const Argument& argument = job.arguments[index];
    Mapped* region = argument.buffer ? &regions_[*argument.buffer] : nullptr;
    if (parameters[index].kind == Parameter::Kind::structure) {
      region = add({reinterpret_cast<u64>(argument.bytes), parameters[index].bytes,
                    fmt::format("argument {}", index), true},
                   false);
    } else if (parameters[index].is_written != 0 &&
               parameters[index].kind == Parameter::Kind::pointer) {
      // A pointer into no buffer may still be moved into any.
      for (Mapped& other : region != nullptr ? std::span(region, 1) : std::span(regions_))
        other.may_be_written = true;
    }
    if (Site::first_parameter + index < Site::first_variable)
      by_object_[Site::first_parameter + index] = region;
  }
  for (size_t index = 0; index < module.variables.size(); ++index) {
    const Variable& variable = module.variables[index];
    if (variable.kind == Variable::Kind::shared) continue;
    const bool is_constant = variable.kind == Variable::Kind::constant;
    by_object_[Site::first_variable + index] =
        add({reinterpret_cast<u64>(module.address_of_variable(index)), variable.bytes,
             fmt::format("'{}'", module.text(variable.name)), is_constant},
            !is_constant);
  }
}

void MemoryMap::join_overlaps() {
  std::vector<const Mapped*> sorted;
  for (const Mapped& region : regions_) {
    if (region.bytes > 0) sorted.push_back(&region);
  }
  std::ranges::stable_sort(sorted, {}, [](const Mapped* region) { return region->begin; });
  for (const Mapped* region : sorted) {
    if (spans_.empty() || !spans_.back().holds(region->begin, 1)) spans_.push_back(*region);
    Mapped& span = spans_.back();
    span.bytes = std::max(span.bytes, region->begin + region->bytes - span.begin);
    span.may_be_written |= region->may_be_written;
  }
  for (Mapped& span : spans_) {
    global_bytes_ += span.bytes;
    if (!span.may_be_written) continue;
    // Words of memory stay words among the watched bytes.
    span.watched = watched_bytes_ + span.begin % 4;
    watched_bytes_ = ceil_div(span.watched + span.bytes, 4) * 4;
  }
  for (Mapped& region : regions_) {
    const Mapped* span = region.bytes > 0 ? span_at(region.begin) : nullptr;
    if (span != nullptr && span->may_be_written)
      region.watched = span->watched + (region.begin - span->begin);
  }
}

const MemoryMap::Mapped* MemoryMap::span_at(u64 address) const {
  const auto after = std::ranges::upper_bound(spans_, address, {}, &Mapped::begin);
  return after == spans_.begin() ? nullptr : &*std::prev(after);
}

std::string MemoryMap::name_at(const Site& site, u64 address) const {
  if (const Window* window = window_at(address)) return window->name;
  const Mapped* region = region_for(site, address);
  return region != nullptr ? region->name : "private memory";
}

}  // namespace lockstep::checker
