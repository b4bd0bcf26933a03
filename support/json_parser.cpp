#include "support/json_parser.hpp"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <algorithm>

#include "support/errors.hpp"
#include "support/text.hpp"

namespace lockstep {
namespace {

using JsonNode = nlohmann::ordered_json;

/// The text with null for each NaN and infinity, or nothing if it has none.
std::string with_nulls(std::string_view text) {
  if (!has_text(text, "NaN") && !has_text(text, "Infinity")) return "";
  std::string mended;
  size_t copied = 0;
  for (size_t at = 0; at < text.size(); ++at) {
    const char letter = text[at];
    if (letter == '"') {
      for (++at; at < text.size() && text[at] != '"'; ++at) {
        if (text[at] == '\\') ++at;
      }
    } else if (letter == '/') {
      const bool is_block = text.substr(at).starts_with("/*");
      at = text.find(is_block ? "*/" : "\n", at + 2);
      if (at == std::string_view::npos) break;
      at += is_block ? 1 : 0;
    } else if (letter == 'N' || letter == 'I' || letter == '-') {
      for (const std::string_view name : {"NaN", "-NaN", "Infinity", "-Infinity"}) {
        if (at < copied || !text.substr(at).starts_with(name)) continue;
        mended.append(text.substr(copied, at - copied)).append("null");
        copied = at + name.size();
      }
    }
  }
  return copied == 0 ? "" : mended.append(text.substr(copied));
}

/// Takes the library's parsing events. Its own builder copies an ordered object's members each time
/// that object grows, so this one makes each object once, at its end.
class DocumentBuilder {
 public:
  DocumentBuilder(const std::string& origin, const JsonParsing& options)
      : origin_(origin), options_(options), levels_(options.deepest_nesting + 1) {}

  JsonNode take_root() { return std::move(levels_[0].values.at(0)); }

  bool null() { return add(nullptr); }
  bool boolean(bool value) { return add(value); }
  bool number_integer(std::int64_t value) { return add(value); }
  bool number_unsigned(std::uint64_t value) { return add(value); }
  bool number_float(double value, const std::string& /*text*/) { return add(value); }
  bool string(const std::string& value) { return add(value); }
  bool binary(const JsonNode::binary_t& value) { return add(value); }
  bool start_object(size_t /*size*/) { return open(); }
  bool start_array(size_t /*size*/) { return open(); }

  bool key(const std::string& name) {
    levels_[depth_].keys.push_back(name);
    return true;
  }

  bool end_array() {
    auto& values = levels_[depth_--].values;
    return add(
        JsonNode::array_t(std::move_iterator(values.begin()), std::move_iterator(values.end())));
  }

  bool end_object() {
    auto& [keys, values] = levels_[depth_--];
    const bool has_repeats = check_repeats(keys);
    JsonNode::object_t members;
    members.reserve(keys.size());
    for (size_t index = 0; index < keys.size(); ++index) {
      if (has_repeats) {
        members[keys[index]] = std::move(values[index]);
      } else {
        members.emplace_back(std::move(keys[index]), std::move(values[index]));
      }
    }
    if (!is_in_streamed_array()) return add(std::move(members));
    options_.visit(std::move(members));
    return true;
  }

  bool parse_error(size_t /*at*/, const std::string& /*token*/, const JsonNode::exception& error) {
    const std::string_view message = error.what();
    refuse(message.substr(message.find("] ") + 2, 300));
  }

 private:
  struct Level {
    std::vector<std::string> keys;
    std::vector<JsonNode> values;
  };

  [[noreturn]] void refuse(std::string_view problem) const {
    throw UsageError(fmt::format("{}: {}", origin_, problem));
  }

  bool add(JsonNode value) {
    levels_[depth_].values.push_back(std::move(value));
    return true;
  }

  /// The library copies values by recursion, so deep nesting would overflow the stack.
  bool open() {
    if (++depth_ == levels_.size()) refuse(fmt::format("nested more than {} deep", depth_ - 1));
    levels_[depth_].keys.clear();
    levels_[depth_].values.clear();
    return true;
  }

  bool check_repeats(const std::vector<std::string>& keys) {
    sorted_keys_.assign(keys.begin(), keys.end());
    std::sort(sorted_keys_.begin(), sorted_keys_.end());
    const auto repeat = std::adjacent_find(sorted_keys_.begin(), sorted_keys_.end());
    if (repeat != sorted_keys_.end() && options_.refuses_repeated_keys) {
      refuse(fmt::format("the key {} is given twice in one object", JsonNode(*repeat).dump()));
    }
    return repeat != sorted_keys_.end();
  }

  [[nodiscard]] bool is_in_streamed_array() const {
    return options_.visit && depth_ == 2 && levels_[2].keys.empty() && !levels_[1].keys.empty() &&
           levels_[1].keys.back() == options_.streamed_key;
  }

  const std::string& origin_;
  const JsonParsing& options_;
  std::vector<Level> levels_;  ///< the first holds the root, and each later one an open container
  size_t depth_ = 0;
  std::vector<std::string_view> sorted_keys_;
};

}  // namespace

JsonNode parse_json(std::string_view text, const std::string& origin, const JsonParsing& options) {
  const std::string mended = with_nulls(text);
  DocumentBuilder builder(origin, options);
  JsonNode::sax_parse(mended.empty() ? text : mended, &builder, JsonNode::input_format_t::json,
                      true, true);
  return builder.take_root();
}

}  // namespace lockstep
