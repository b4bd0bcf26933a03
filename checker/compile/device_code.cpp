#include "checker/compile/device_code.hpp"

#include <fmt/format.h>

#include <cstring>

#include "checker/compile/build_cache.hpp"
#include "support/hash.hpp"

namespace lockstep::checker {
namespace {

/// The mark is followed by texts, each after its length: the bitcode and the module for each width.
/// It changes with the tool that lowers, since a wave program's format may have.
const std::string& device_code_mark() {
  static const auto& mark =
      *new std::string("Lockstep " + hash_text(stamp_of({Toolchain::find().lower})));
  return mark;
}

constexpr std::array<u64, 2> packed_widths = {32, 64};

}  // namespace

DeviceCode DeviceCode::at(const char* image) {
  DeviceCode code;
  const std::string& mark = device_code_mark();
  const bool is_current = std::strncmp(image, mark.c_str(), mark.size()) == 0;
  if (std::strncmp(image, mark.c_str(), mark.find(' ')) != 0) return code;
  image += mark.size();
  const auto next = [&] {
    u64 length = 0;
    std::memcpy(&length, image, sizeof length);
    image += sizeof length + length;
    return std::string_view(image - length, length);
  };
  for (const u64 width : packed_widths) {
    Version version{next(), next()};
    // Another build's bitcode can still be lowered anew.
    if (!is_current) version.module = {};
    if (!version.bitcode.empty() || !version.module.empty()) code.versions[width] = version;
  }
  return code;
}

std::string DeviceCode::packed() const {
  std::string bytes = device_code_mark();
  for (const u64 width : packed_widths) {
    const Version version = versions.contains(width) ? versions.at(width) : Version();
    for (const std::string_view part : {version.bitcode, version.module}) {
      const u64 length = part.size();
      bytes.append(as_text(std::as_bytes(std::span(&length, 1)))).append(part);
    }
  }
  return bytes;
}

std::string lower_bitcode(const std::vector<std::string_view>& bitcode, u64 wave_width,
                          Language language, Lowering form) {
  const Toolchain tools = Toolchain::find();
  const BuildCache cache(tools, {}, {});
  std::string recipe = fmt::format("form {} for {} lanes", static_cast<int>(form), wave_width);
  for (const std::string_view unit : bitcode) recipe += hash_text(unit);
  if (auto built = cache.load(recipe)) return std::move(built->output);
  const TemporaryDirectory folder;
  std::vector<fs::path> files;
  for (const std::string_view unit : bitcode)
    write_disposable_file(files.emplace_back(folder.path() / fmt::format("{}.bc", files.size())),
                          unit);
  tools.make_module(language, wave_width, files, folder.path() / "module", form);
  const Built built{read_file(folder.path() / "module")};
  cache.store(recipe, built);
  return built.output;
}

}  // namespace lockstep::checker
