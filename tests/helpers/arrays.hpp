#pragma once

#include <string>

#include "core/host_array.hpp"
#include "support/text.hpp"

namespace lockstep {

/// Such as `array_of("f32", "1 -inf nan")`.
inline HostArray array_of(std::string_view type, std::string_view values) {
  const auto words = split_words(values);
  HostArray items(parse_element_type(type), words.size());
  for (size_t index = 0; index < words.size(); ++index) {
    items.set(index, parse_scalar(items.type(), words[index]));
  }
  return items;
}

/// The reverse of `array_of`.
inline std::string exact_text_of(const HostArray& items) {
  std::vector<std::string> words;
  for (u64 index = 0; index < items.size(); ++index) words.push_back(items.at(index).text());
  return join(words, " ");
}

/// The same, but every NaN is "nan".
inline std::string text_of(const HostArray& items) {
  std::string text = exact_text_of(items);
  for (size_t at = text.find("-nan"); at != std::string::npos; at = text.find("-nan", at))
    text.erase(at, 1);
  return text;
}

inline std::string repeated(const std::string& word, size_t count) {
  return join(std::vector(count, word), " ");
}

}  // namespace lockstep
