#include "core/json_view.hpp"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <cmath>
#include <set>

#include "core/text.hpp"
#include "core/text_file.hpp"

namespace lockstep {
namespace {

using Event = nlohmann::ordered_json::parse_event_t;

/// Refuses deep nesting, since the library copies and destroys values by recursion. Returns the
/// text with null for each NaN and infinity, as Google Benchmark writes them, or nothing if it has
/// none.
std::string screen(std::string_view text, const std::string& origin) {
  std::string mended;
  size_t copied = 0;
  int depth = 0;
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
      for (const std::string_view word : {"NaN", "-NaN", "Infinity", "-Infinity"}) {
        if (at < copied || !text.substr(at).starts_with(word)) continue;
        mended.append(text.substr(copied, at - copied)).append("null");
        copied = at + word.size();
      }
    }
    if (letter == ']' || letter == '}') --depth;
    if ((letter == '[' || letter == '{') && ++depth > JsonView::deepest_nesting) {
      throw UsageError(
          fmt::format("{}: nested more than {} deep", origin, JsonView::deepest_nesting));
    }
  }
  return copied == 0 ? "" : mended.append(text.substr(copied));
}

}  // namespace

template <class Callback>
JsonView JsonView::parse_with(std::string_view text, const std::string& origin,
                              const Callback& callback) {
  const std::string mended = screen(text, origin);
  try {
    JsonView root(std::make_shared<const Node>(
                      Node::parse(mended.empty() ? text : mended, callback, true, true)),
                  origin);
    root.is_root_ = true;
    return root;
  } catch (const Node::exception& error) {
    const std::string_view message = error.what();
    throw UsageError(fmt::format("{}: {}", origin, message.substr(message.find("] ") + 2, 300)));
  }
}

JsonView JsonView::parse(std::string_view text, const std::string& origin) {
  return parse_with(text, origin, nullptr);
}

JsonView JsonView::read(const fs::path& path) {
  const std::string text = read_text_file(path, largest_written_file);
  JsonView root = parse(text, path);
  // A pass of its own that keeps nothing: with a callback, the library's time is quadratic in the
  // objects that an array keeps.
  std::vector<std::set<std::string>> keys;
  parse_with(text, path, [&](int depth, Event event, Node& node) {
    const auto level = static_cast<size_t>(depth);
    if (event == Event::object_start) {
      keys.resize(level);
      keys.emplace_back();
    }
    if (event == Event::key && !keys.at(level - 1).insert(node.get<std::string>()).second) {
      root.fail(fmt::format("the key {} is given twice in one object", node.dump()));
    }
    return event != Event::object_end || depth == 0;
  });
  return root;
}

JsonView JsonView::stream(std::string_view text, const std::string& origin, const std::string& key,
                          const std::function<void(const JsonView&)>& visit) {
  if (!has_text(text, '"' + key + '"')) return parse(text, origin);
  bool is_inside = false;
  size_t count = 0;
  return parse_with(text, origin, [&](int depth, Event event, Node& node) {
    if (depth == 1 && event == Event::key) is_inside = node == key;
    if (!is_inside || depth != 2 || event != Event::object_end) return true;
    visit({std::make_shared<const Node>(std::move(node)),
           fmt::format("{}: {}[{}]", origin, key, count++)});
    return false;
  });
}

void JsonView::fail(const std::string& problem) const { throw UsageError(place_ + ": " + problem); }

void JsonView::expect(bool holds, const char* wanted) const {
  if (holds) return;
  const bool is_short = node_->is_primitive() && !node_->is_string();
  fail(fmt::format("expected {}, found {}", wanted,
                   is_short ? node_->dump() : std::string("a JSON ") + node_->type_name()));
}

JsonView JsonView::member(const std::string& key, const Node& node) const {
  return {{node_, &node}, place_ + (is_root_ ? ": " : ".") + key};
}

std::optional<JsonView> JsonView::find(const std::string& key) const {
  expect(is_object(), "an object");
  const auto found = node_->find(key);
  if (found == node_->end() || found->is_null()) return std::nullopt;
  return member(key, *found);
}

JsonView JsonView::operator[](const std::string& key) const {
  auto found = find(key);
  if (!found) fail("expected the key \"" + key + "\"");
  return std::move(*found);
}

std::vector<std::pair<std::string, JsonView>> JsonView::members() const {
  expect(is_object(), "an object");
  std::vector<std::pair<std::string, JsonView>> members;
  members.reserve(node_->size());
  for (const auto& item : node_->items()) {
    members.emplace_back(item.key(), member(item.key(), item.value()));
  }
  return members;
}

std::vector<JsonView> JsonView::items() const {
  expect(is_array(), "an array");
  std::vector<JsonView> items;
  items.reserve(node_->size());
  for (const Node& item : *node_) {
    items.push_back({{node_, &item}, fmt::format("{}[{}]", place_, items.size())});
  }
  return items;
}

void JsonView::allow_keys(const std::vector<std::string>& keys) const {
  for (const auto& [key, value] : members()) {
    if (key != "$schema" && !contains(keys, key))
      value.fail("unknown key; valid: " + join(keys, ", "));
  }
}

void JsonView::require_schema(std::uint64_t newest) const {
  const auto schema = find("schema");
  if (schema && (schema->count() == 0 || schema->count() > newest)) {
    schema->fail(fmt::format("version {} is unknown to this Lockstep, which reads up to {}",
                             schema->count(), newest));
  }
}

bool JsonView::is_object() const { return node_->is_object(); }
bool JsonView::is_array() const { return node_->is_array(); }

std::string JsonView::text() const {
  expect(node_->is_string(), "a string");
  return node_->get<std::string>();
}

std::string JsonView::word() const {
  expect(node_->is_primitive() && !node_->is_null(), "a string, number or boolean");
  if (node_->is_number_unsigned()) return std::to_string(count());
  return node_->is_string() ? text() : node_->dump();
}

std::vector<std::string> JsonView::words() const {
  if (!is_array()) return {word()};
  std::vector<std::string> words;
  for (const JsonView& item : items()) words.push_back(item.word());
  return words;
}

std::uint64_t JsonView::count() const {
  // Some writers give every number a point. Past 2^53, one of those may have been rounded.
  const double value = node_->is_number_float() ? node_->get<double>() : -1;
  expect(
      node_->is_number_unsigned() || (value >= 0 && value < 0x1p53 && value == std::floor(value)),
      "a whole number that is not negative");
  return node_->get<std::uint64_t>();
}

double JsonView::number() const {
  expect(node_->is_number(), "a number");
  return node_->get<double>();
}

bool JsonView::flag() const {
  expect(node_->is_boolean(), "true or false");
  return node_->get<bool>();
}

std::string JsonView::word_or(const std::string& key, const std::string& otherwise) const {
  const auto found = find(key);
  return found ? found->word() : otherwise;
}

double JsonView::number_or(const std::string& key, double otherwise) const {
  const auto found = find(key);
  return found ? found->number() : otherwise;
}

std::vector<JsonView> JsonView::items_of(const std::string& key) const {
  const auto found = find(key);
  return found ? found->items() : std::vector<JsonView>{};
}

std::vector<std::pair<std::string, JsonView>> JsonView::members_of(const std::string& key) const {
  const auto found = find(key);
  return found ? found->members() : std::vector<std::pair<std::string, JsonView>>{};
}

}  // namespace lockstep
