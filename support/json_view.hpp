#pragma once

#include <nlohmann/json_fwd.hpp>

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "support/errors.hpp"
#include "support/files.hpp"

namespace lockstep {

/// A value in a JSON document, which may have comments, and NaN and Infinity for null. Asking for
/// what is not there throws a UsageError that names the file, the key and what was expected.
class JsonView {
 public:
  static constexpr int deepest_nesting = 64;
  static constexpr std::uintmax_t largest_written_file = 256 << 20;

  static JsonView parse(std::string_view text, const std::string& origin);
  /// For files that people write: at most `largest_written_file` bytes, with no key given twice.
  static JsonView read(const fs::path& path);
  /// Hands each object in the root's array `key` to `visit`, and leaves it out of the document.
  static JsonView stream(std::string_view text, const std::string& origin, const std::string& key,
                         const std::function<void(const JsonView&)>& visit);

  [[nodiscard]] JsonView operator[](const std::string& key) const;
  /// Empty if the key is absent or null.
  [[nodiscard]] std::optional<JsonView> find(const std::string& key) const;
  [[nodiscard]] std::vector<std::pair<std::string, JsonView>> members() const;
  [[nodiscard]] std::vector<JsonView> items() const;
  /// Catches misspelt keys, which would otherwise be ignored.
  void allow_keys(const std::vector<std::string>& keys) const;
  /// Refuses a document whose "schema" is newer than `newest`.
  void require_schema(std::uint64_t newest) const;

  [[nodiscard]] bool is_object() const;
  [[nodiscard]] bool is_array() const;
  [[nodiscard]] bool is_number() const;
  [[nodiscard]] std::string text() const;
  /// A string, number or boolean, as text.
  [[nodiscard]] std::string word() const;
  /// An array of words, or one alone.
  [[nodiscard]] std::vector<std::string> words() const;
  [[nodiscard]] std::uint64_t count() const;
  [[nodiscard]] double number() const;
  [[nodiscard]] std::vector<double> numbers() const;
  [[nodiscard]] std::vector<std::pair<std::string, std::string>> words_by_key() const;
  [[nodiscard]] bool flag() const;

  /// The word under `key`, or `otherwise`.
  [[nodiscard]] std::string word_or(const std::string& key,
                                    const std::string& otherwise = "") const;
  [[nodiscard]] double number_or(const std::string& key, double otherwise) const;
  /// The items under `key`, if there is one.
  [[nodiscard]] std::vector<JsonView> items_of(const std::string& key) const;
  [[nodiscard]] std::vector<std::pair<std::string, JsonView>> members_of(
      const std::string& key) const;

  /// `parse(word())`, with this place added to its UsageError.
  template <class Parse>
  decltype(auto) parsed(const Parse& parse) const {
    const std::string own = word();
    return explained([&]() -> decltype(auto) { return parse(own); });
  }
  /// `work()`, likewise.
  template <class Work>
  decltype(auto) explained(const Work& work) const {
    try {
      return work();
    } catch (const UsageError& error) {
      fail(error.what());
    }
  }

  /// Such as "scan.json: launches[0].groups".
  [[nodiscard]] const std::string& place() const { return place_; }
  [[noreturn]] void fail(const std::string& problem) const;

 private:
  using Node = nlohmann::ordered_json;

  static JsonView root_of(Node document, const std::string& origin);
  JsonView(std::shared_ptr<const Node> node, std::string place)
      : node_(std::move(node)), place_(std::move(place)) {}
  [[nodiscard]] JsonView member(const std::string& key, const Node& node) const;
  void expect(bool holds, const char* wanted) const;

  std::shared_ptr<const Node> node_;  ///< shares ownership of the whole document
  std::string place_;
  bool is_root_ = false;
};

}  // namespace lockstep
