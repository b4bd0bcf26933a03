#include "support/json_view.hpp"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <cmath>

#include "support/json_parser.hpp"
#include "support/text.hpp"
#include "support/text_file.hpp"

namespace lockstep {
namespace {

bool is_word(const nlohmann::ordered_json& node) { return node.is_primitive() && !node.is_null(); }

std::string word_of(const nlohmann::ordered_json& node) {
  if (node.is_number_unsigned()) return std::to_string(node.get<std::uint64_t>());
  if (node.is_boolean()) return node.get<bool>() ? "true" : "false";
  return node.is_string() ? node.get<std::string>() : node.dump();
}

}  // namespace

JsonView JsonView::root_of(Node document, const std::string& origin) {
  JsonView root(std::make_shared<const Node>(std::move(document)), origin);
  root.is_root_ = true;
  return root;
}

JsonView JsonView::parse(std::string_view text, const std::string& origin) {
  return root_of(parse_json(text, origin, {deepest_nesting}), origin);
}

JsonView JsonView::read(const fs::path& path) {
  const JsonParsing options{.deepest_nesting = deepest_nesting, .refuses_repeated_keys = true};
  return root_of(parse_json(read_text_file(path, largest_written_file), path, options), path);
}

JsonView JsonView::stream(std::string_view text, const std::string& origin, const std::string& key,
                          const std::function<void(const JsonView&)>& visit) {
  size_t count = 0;
  const auto visit_node = [&](Node&& node) {
    visit({std::make_shared<const Node>(std::move(node)),
           fmt::format("{}: {}[{}]", origin, key, count++)});
  };
  return root_of(parse_json(text, origin, {deepest_nesting, false, key, visit_node}), origin);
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
bool JsonView::is_number() const { return node_->is_number(); }
bool JsonView::is_array() const { return node_->is_array(); }

std::string JsonView::text() const {
  expect(node_->is_string(), "a string");
  return node_->get<std::string>();
}

std::string JsonView::word() const {
  expect(is_word(*node_), "a string, number or boolean");
  return word_of(*node_);
}

std::vector<std::pair<std::string, std::string>> JsonView::words_by_key() const {
  expect(is_object(), "an object");
  std::vector<std::pair<std::string, std::string>> words;
  words.reserve(node_->size());
  // A view, with its place, is only made for a value that will be refused.
  for (const auto& [key, value] : node_->get_ref<const Node::object_t&>()) {
    words.emplace_back(key, is_word(value) ? word_of(value) : member(key, value).word());
  }
  return words;
}

std::vector<double> JsonView::numbers() const {
  expect(is_array(), "an array");
  std::vector<double> numbers;
  numbers.reserve(node_->size());
  for (const Node& item : *node_) {
    numbers.push_back(item.is_number() ? item.get<double>() : items()[numbers.size()].number());
  }
  return numbers;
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
