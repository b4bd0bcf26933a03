#include "checker/compile/options.hpp"

#include <array>

#include "support/text.hpp"

namespace lockstep::checker {
namespace {

bool starts_with_any(std::string_view word, std::initializer_list<std::string_view> prefixes) {
  return std::ranges::any_of(prefixes,
                             [&](std::string_view prefix) { return word.starts_with(prefix); });
}

/// The target, the optimisation and the linking of device code are the checker's own choice.
bool is_moot(std::string_view word) {
  if (word.starts_with("--")) word.remove_prefix(1);
  return word == "-dc" || starts_with_any(word, {"-O",
                                                 "-g",
                                                 "-G",
                                                 "-cl-opt-disable",
                                                 "-cl-nv-",
                                                 "-offload-arch",
                                                 "-amdgpu-target",
                                                 "-arch",
                                                 "-lineinfo",
                                                 "-rdc",
                                                 "-fgpu-rdc",
                                                 "-relocatable-device-code",
                                                 "-use_fast_math",
                                                 "-expt-",
                                                 "-extended-lambda",
                                                 "-Xptxas",
                                                 "-Xcompiler",
                                                 "-maxrregcount",
                                                 "-lcuda",
                                                 "-lamdhip64"});
}

}  // namespace

Options::Options(const std::vector<std::string>& words) {
  for (size_t at = 0; at < words.size(); ++at) {
    std::string word = words[at];
    constexpr std::array takes_next = {"-D",       "-U", "-I",    "-isystem", "-iquote", "-include",
                                       "-imacros", "-L", "-arch", "-gencode", "-Xptxas", "-l"};
    if (contains(takes_next, word) && at + 1 < words.size()) word += words[++at];
    if (word.empty() || is_moot(word)) continue;
    if (word.starts_with("--std=")) word.erase(0, 1);
    // The overlay needs C++14, which takes all but a few corners of the older standards.
    if (constexpr std::array older = {"++98", "++03", "++0x", "++11"};
        word.starts_with("-std=") && contains(older, word.substr(word.size() - 4)))
      word.replace(word.size() - 2, 2, "14");
    const bool is_own = starts_with_any(word, {"-D", "-U", "-I", "-i", "-W"}) &&
                        !starts_with_any(word, {"-D_", "-DHIP_", "-DNDEBUG"});
    const bool links = starts_with_any(word, {"-l", "-L", "-Wl,"}) || word.ends_with(".a") ||
                       word.ends_with(".o") || word.ends_with(".so");
    (links ? for_linker : is_own ? for_source : for_headers).push_back(word);
  }
}

}  // namespace lockstep::checker
