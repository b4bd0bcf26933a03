#include "reports/merge.hpp"

#include <fmt/format.h>

#include <unordered_map>

#include "core/errors.hpp"
#include "support/text.hpp"

namespace lockstep {
namespace {

class Merger {
 public:
  explicit Merger(const RunRecord& first) {
    head().run = first;
    head().run.shard.reset();
  }

  void add(NamedReport part) {
    ReportHead& own = part.report.head;
    head().run.is_complete = head().run.is_complete && own.run.is_complete;
    if (!own.run.is_complete) note(part.name + " is partial");
    if (own.run.commit != head().run.commit)
      note(part.name + " is from another build of Lockstep, " + own.run.commit);
    if (own.run.seed != head().run.seed)
      note(fmt::format("{} has another seed, {}", part.name, own.run.seed));
    for (const auto& text : own.notes) note(text);

    std::map<std::string, std::string> ids;
    std::vector<std::string> taken;
    for (const DeviceRecord& device : own.devices) {
      taken.push_back(ids[device.id] = place_device(device, own.run.shard.has_value(), taken));
      if (own.run.shard) count_shard(*own.run.shard, taken.back(), part.name);
    }
    for (FailureGroup& group : own.failures) {
      group.smallest.device = ids[group.smallest.device];
      head().failures.push_back(std::move(group));
    }
    for (OutOfScope& outside : own.out_of_scope) {
      outside.device = ids[outside.device];
      add_out_of_scope(outside);
    }
    names_.push_back(part.name);
    for (CaseResult& result : part.report.cases) {
      result.device = ids[result.device];
      const auto [entry, is_new] =
          sources_.try_emplace(result.device + " " + result.id, names_.size() - 1);
      if (!is_new) {
        throw UsageError(
            fmt::format("{} and {} both hold {} on {}; `compare` sets two runs against each other",
                        names_[entry->second], part.name, result.id, result.device));
      }
      merged_.report.cases.push_back(std::move(result));
    }
  }

  Merged finish() {
    for (const auto& [key, present] : shards_) {
      const auto& [device, sweep, count] = key;
      std::vector<std::string> missing;
      for (std::uint64_t index = 1; index <= count; ++index) {
        if (!present.contains(index)) missing.push_back(fmt::format("{}/{}", index, count));
      }
      if (missing.empty()) continue;
      merged_.gaps.push_back(fmt::format("missing on {}: shard {} of the sweep in {}", device,
                                         join(missing, ", "), present.begin()->second));
      note(merged_.gaps.back());
      head().run.is_complete = false;
    }
    return std::move(merged_);
  }

 private:
  ReportHead& head() { return merged_.report.head; }

  void note(const std::string& text) {
    if (!contains(head().notes, text)) head().notes.push_back(text);
  }

  /// Shards may number one model differently. Elsewhere, another number is another card.
  std::string place_device(DeviceRecord device, bool is_shard,
                           const std::vector<std::string>& taken) {
    auto& devices = head().devices;
    for (size_t index = 0; index < devices.size(); ++index) {
      DeviceRecord& known = devices[index];
      const bool is_alike = known.backend() == device.backend() && known.name == device.name;
      if (!is_alike || contains(taken, known.id) || (!is_shard && first_ids_[index] != device.id))
        continue;
      if (known.driver != device.driver)
        note(fmt::format("{} ran with two drivers, {} and {}", known.id, known.driver,
                         device.driver));
      if (known.copy_bytes_per_second == 0)
        known.copy_bytes_per_second = device.copy_bytes_per_second;
      return known.id;
    }
    first_ids_.push_back(device.id);
    for (size_t number = 0; std::ranges::count(devices, device.id, &DeviceRecord::id) > 0;
         ++number) {
      device.id = fmt::format("{}:{}", split(device.id, ':')[0], number);
    }
    return devices.emplace_back(device).id;
  }

  void count_shard(const Shard& shard, const std::string& device, const std::string& name) {
    const auto [entry, is_new] =
        shards_[{device, shard.sweep, shard.count}].try_emplace(shard.index, name);
    if (!is_new)
      throw UsageError(fmt::format("shard {}/{} is doubled: it is in {} and in {}", shard.index,
                                   shard.count, entry->second, name));
  }

  void add_out_of_scope(const OutOfScope& outside) {
    for (OutOfScope& known : head().out_of_scope) {
      if (std::tie(known.device, known.suite, known.impl) !=
          std::tie(outside.device, outside.suite, outside.impl))
        continue;
      known.count += outside.count;
      return;
    }
    head().out_of_scope.push_back(outside);
  }

  Merged merged_;
  std::vector<std::string> names_;
  std::vector<std::string> first_ids_;  ///< of the devices, before any renumbering
  std::unordered_map<std::string, size_t> sources_;
  /// By device, sweep and number of shards: the report that holds each.
  std::map<std::tuple<std::string, std::string, std::uint64_t>,
           std::map<std::uint64_t, std::string>>
      shards_;
};

}  // namespace

Merged merge_reports(std::vector<NamedReport> parts) {
  if (parts.size() == 1 && !parts[0].report.head.run.shard) return {std::move(parts[0].report), {}};
  Merger merger(parts.at(0).report.head.run);
  for (NamedReport& part : parts) merger.add(std::move(part));
  return merger.finish();
}

}  // namespace lockstep
