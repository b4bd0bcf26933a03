#include "checker/compile/resources.hpp"

#include <fmt/format.h>

#include "checker/compile/build_cache.hpp"
#include "checker/program/vendors_files.hpp"
#include "core/errors.hpp"
#include "core/vendor_compiler.hpp"
#include "support/arithmetic.hpp"
#include "support/hash.hpp"
#include "support/process.hpp"
#include "support/text.hpp"

namespace lockstep::checker {
namespace {

fs::path find_ptxas() {
  const auto nvcc = find_vendor_compiler(VendorCompiler::nvcc);
  if (!nvcc)
    throw MissingDevice(
        "--costs needs the CUDA toolkit's ptxas, and there is no nvcc to find it by");
  return fs::canonical(*nvcc).parent_path() / "ptxas";
}

/// What ptxas prints for these options, with `ptx` as its input if that is not empty.
std::string ask_ptxas(std::vector<std::string> options, const std::string& ptx) {
  const BuildCache cache(Toolchain::find(), {}, {});
  const std::string recipe = stamp_of({find_ptxas()}) + join(options, " ") + hash_text(ptx);
  if (auto built = cache.load(recipe)) return std::move(built->output);
  const TemporaryDirectory folder;
  options.insert(options.begin(), find_ptxas());
  if (!ptx.empty()) {
    write_disposable_file(folder.path() / "kernel.ptx", ptx);
    options.insert(options.end(), {folder.path() / "kernel.ptx", "-o", folder.path() / "unread"});
  }
  const CommandResult result = run_command({options});
  if (result.status != 0) throw SystemError("ptxas failed: " + first_line(result.output));
  cache.store(recipe, {result.output});
  return result.output;
}

/// The sum of the numbers that come just before each `unit`.
u64 sum_before(std::string_view text, std::string_view unit) {
  u64 sum = 0;
  for (size_t at = text.find(unit); at != std::string_view::npos; at = text.find(unit, at + 1))
    sum += std::strtoull(&text[text.find_last_not_of("0123456789", at - 1) + 1], nullptr, 10);
  return sum;
}

/// The word that follows `key`, or an empty string.
std::string word_after(const std::string& text, std::string_view key) {
  const size_t at = text.find(key);
  return at == std::string::npos ? "" : std::string(trim(first_line(text.substr(at + key.size()))));
}

struct ComputeUnit {
  u64 schedulers;
  u64 waves_of_each;
  u64 registers_of_each;  ///< for each lane
  u64 register_granule;
  u64 most_groups;
  u64 shared_bytes;
  u64 shared_granule;
};

double occupancy_of(const ComputeUnit& unit, u64 registers, u64 shared_bytes, u64 waves_in_group) {
  const auto rounded = [](u64 amount, u64 granule) {
    return std::max<u64>(1, ceil_div(amount, granule) * granule);
  };
  const u64 waves = unit.schedulers *
                    std::min(unit.waves_of_each,
                             unit.registers_of_each / rounded(registers, unit.register_granule));
  const u64 groups = std::min({unit.most_groups, waves / waves_in_group,
                               unit.shared_bytes / rounded(shared_bytes, unit.shared_granule)});
  return static_cast<double>(groups * waves_in_group) /
         static_cast<double>(unit.schedulers * unit.waves_of_each);
}

}  // namespace

std::string ptxas_version() {
  return fmt::format("ptxas V{} for sm_80", word_after(ask_ptxas({"--version"}, ""), ", V"));
}

Resources resources_by_ptxas(const std::string& ptx, const std::string& symbol) {
  // Code for a later GPU cannot be assembled for ours.
  const std::string target = split(word_after(ptx, "\n.target "), ',')[0];
  const bool is_later = target.size() > 3 && std::strtoul(&target[3], nullptr, 10) > 80;
  std::vector<std::string> options = {"-v", "-arch=" + (is_later ? target : "sm_80"), "-e", symbol};
  if (const std::string limit = word_after(ptx, register_limit_mark); !limit.empty())
    options.push_back("-maxrregcount=" + limit);
  std::string log;
  try {
    log = ask_ptxas(options, ptx);
  } catch (const SystemError&) {
    // It calls a function of another file.
    options.emplace_back("--compile-only");
    log = ask_ptxas(options, ptx);
  }
  return {sum_before(log, " registers"), sum_before(log, " bytes spill stores"),
          sum_before(log, " bytes smem")};
}

std::map<std::string, Resources> resources_in_assembly(const std::string& assembly) {
  std::map<std::string, Resources> all;
  constexpr std::string_view item = "\n  - ";
  for (size_t at = assembly.find(item, assembly.find("amdhsa.kernels:"));
       at != std::string::npos;) {
    const size_t end = assembly.find(item, at + 1);
    const std::string notes = assembly.substr(at, end - at);
    const auto number = [&](const char* key) {
      return u64{std::strtoull(word_after(notes, key).c_str(), nullptr, 10)};
    };
    std::string symbol = word_after(notes, "\n    .name:");
    if (symbol.starts_with(renamed_prefix)) symbol.erase(0, renamed_prefix.size());
    all[symbol] = {number(" .vgpr_count:"), 4 * number(" .vgpr_spill_count:"),
                   number(" .group_segment_fixed_size:")};
    at = end;
  }
  return all;
}

double occupancy_on_nvidia(u64 registers, u64 shared_bytes, u64 group_size) {
  constexpr ComputeUnit sm_80{.schedulers = 4,
                              .waves_of_each = 16,
                              .registers_of_each = 512,
                              .register_granule = 8,
                              .most_groups = 32,
                              .shared_bytes = 164 << 10,
                              .shared_granule = 128};
  constexpr u64 reserved_bytes = 1024;
  return occupancy_of(sm_80, registers, shared_bytes + reserved_bytes, ceil_div(group_size, 32));
}

double occupancy_on_amd(u64 registers, u64 shared_bytes, u64 group_size, u64 wave_width) {
  constexpr ComputeUnit gfx90a{.schedulers = 4,
                               .waves_of_each = 8,
                               .registers_of_each = 512,
                               .register_granule = 8,
                               .most_groups = 32,
                               .shared_bytes = 64 << 10,
                               .shared_granule = 512};
  // A group runs on a pair of its compute units.
  constexpr ComputeUnit gfx1030{.schedulers = 4,
                                .waves_of_each = 16,
                                .registers_of_each = 1024,
                                .register_granule = 16,
                                .most_groups = 64,
                                .shared_bytes = 128 << 10,
                                .shared_granule = 512};
  return occupancy_of(wave_width == 64 ? gfx90a : gfx1030, registers, shared_bytes,
                      ceil_div(group_size, wave_width));
}

}  // namespace lockstep::checker
