#pragma once

#include <nlohmann/json_fwd.hpp>

#include <functional>
#include <string>

namespace lockstep {

struct JsonParsing {
  size_t deepest_nesting;
  /// Otherwise the last of a repeated key counts.
  bool refuses_repeated_keys = false;
  /// With `visit`, the objects in this array of the root go there, and not into the document.
  std::string streamed_key = {};
  std::function<void(nlohmann::ordered_json&&)> visit = {};
};

/// Allows comments, and takes NaN and Infinity, as Google Benchmark writes them, for null. Throws a
/// UsageError that begins with `origin`.
nlohmann::ordered_json parse_json(std::string_view text, const std::string& origin,
                                  const JsonParsing& options);

}  // namespace lockstep
