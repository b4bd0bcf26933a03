#include "reports/reach.hpp"

#include <fmt/format.h>

#include "reports/terminal/text_table.hpp"
#include "support/text.hpp"

namespace lockstep {
namespace {

std::uint64_t count_in(const std::string& text) {
  return is_digits(text) && text.size() < 20 ? std::stoull(text) : 0;
}

}  // namespace

void Reach::add(const CaseResult& result) {
  if (result.status == Status::skip) ++skips_[result.limit];
  if (result.status >= Status::skip || result.size_text().empty() ||
      result.has(Finding::Kind::source_error))
    return;
  std::uint64_t& size = sizes_[{result.suite, result.device, result.axis("impl")}];
  size = std::max(size, count_in(result.size_text()));
  largest_group_ = std::max(largest_group_, count_in(result.used("wg")));
}

std::string Reach::largest_size(const std::string& suite, const std::string& device,
                                const std::string& impl) const {
  std::optional<std::uint64_t> largest;
  for (const auto& [key, size] : sizes_) {
    if (key[0] == suite && key[1] == device && (impl.empty() || key[2] == impl))
      largest = std::max(largest.value_or(0), size);
  }
  return largest ? format_size(std::to_string(*largest)) : "";
}

std::string Reach::text(const ReportHead& head) const {
  if (sizes_.empty()) return "";
  std::map<std::string, std::uint64_t> by_device;
  for (const auto& [key, size] : sizes_) by_device[key[1]] = std::max(by_device[key[1]], size);
  std::vector<std::string> reached;
  bool has_checker = false;
  bool has_hardware = false;
  for (const DeviceRecord& device : head.devices) {
    if (!by_device.contains(device.id)) continue;
    reached.push_back(
        fmt::format("{} on {}", format_size(std::to_string(by_device[device.id])), device.id));
    (device.kind == "checker" ? has_checker : has_hardware) = true;
  }

  std::vector<std::string> missed = {"larger sizes"};
  if (largest_group_ > 0) missed.push_back(fmt::format("groups above {}", largest_group_));
  if (!has_checker) missed.emplace_back("races, which need a checker");
  if (!has_hardware) missed.emplace_back("real hardware");
  for (const auto& [limit, count] : skips_)
    missed.push_back(fmt::format("{} skipped for {}", count_of(count, "case"), limit));
  std::uint64_t outside = 0;
  for (const OutOfScope& entry : head.out_of_scope) outside += entry.count;
  if (outside > 0) missed.push_back(count_of(outside, "case") + " out of scope");
  return fmt::format("The largest size checked: {}. Not checked: {}.", join(reached, ", "),
                     join(missed, "; "));
}

}  // namespace lockstep
