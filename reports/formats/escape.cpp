#include "reports/formats/escape.hpp"

#include <fmt/format.h>

#include "support/text.hpp"

namespace lockstep {
namespace {

bool is_control(char letter) {
  return static_cast<unsigned char>(letter) < ' ' || letter == '\x7f';
}

}  // namespace

std::string plain_text(std::string_view text) {
  std::string plain(text);
  std::replace_if(plain.begin(), plain.end(), is_control, ' ');
  return plain;
}

std::string xml_text(std::string_view text) {
  constexpr std::string_view replacement = "\xef\xbf\xbd";
  std::string escaped;
  for (size_t at = 0; at < text.size(); ++at) {
    const std::string_view next = text.substr(at, replacement.size());
    if (has_text("<>&\"'\n\t\r", text.substr(at, 1))) {
      escaped += fmt::format("&#{:d};", text[at]);
    } else if (next == "\xef\xbf\xbe" || next == "\xef\xbf\xbf") {
      escaped += replacement;
      at += replacement.size() - 1;
    } else {
      escaped += is_control(text[at]) ? replacement : text.substr(at, 1);
    }
  }
  return escaped;
}

std::string markdown_text(std::string_view text) {
  std::string escaped;
  const std::string plain = plain_text(text);
  for (size_t at = 0; at < plain.size(); ++at) {
    const std::string_view rest = std::string_view(plain).substr(at);
    if (has_text("\\`*_[]<>|&~!#$", rest.substr(0, 1))) escaped += '\\';
    escaped += plain[at];
    // Hosts link these even when they are escaped.
    if (rest.starts_with('@') || rest.starts_with('#') || rest.starts_with("://") ||
        rest.starts_with("www.")) {
      escaped += "&#8203;";
    }
  }
  return escaped;
}

std::string markdown_block(std::string_view text) {
  std::string fence = "```";
  while (has_text(text, fence)) fence += fence;
  std::string block = fence + "\n";
  for (const auto& line : split(text, '\n')) block += plain_text(line) + "\n";
  return block + fence + "\n";
}

}  // namespace lockstep
