#include "support/text_file.hpp"

#include <unicode/ucsdet.h>
#include <unicode/unistr.h>

#include "support/errors.hpp"
#include "support/text.hpp"

namespace lockstep {
namespace {

/// Text with zero bytes in it is UTF-16 or UTF-32, and ICU knows which.
std::string wide_to_utf8(const std::string& bytes) {
  UErrorCode status = U_ZERO_ERROR;
  const icu::LocalUCharsetDetectorPointer detector(ucsdet_open(&status));
  const auto size = static_cast<int32_t>(bytes.size());
  ucsdet_setText(detector.getAlias(), bytes.data(), size, &status);
  const UCharsetMatch* match = ucsdet_detect(detector.getAlias(), &status);
  std::string text;
  return match == nullptr ? bytes
                          : icu::UnicodeString(bytes.data(), size, ucsdet_getName(match, &status))
                                .toUTF8String(text);
}

}  // namespace

std::string read_text_file(const fs::path& path, std::uintmax_t largest) {
  auto text = decode_text(read_file(path, largest));
  if (!text)
    throw UsageError(path.string() + ": not a text file, or a damaged one in UTF-16 or UTF-32");
  return std::move(*text);
}

std::optional<std::string> decode_text(std::string text) {
  if (text.find('\0') != std::string::npos || text.starts_with("\xff\xfe") ||
      text.starts_with("\xfe\xff")) {
    text = wide_to_utf8(text);
    if (contains(text, '\0') || has_text(text, "\ufffd")) return std::nullopt;
  }
  if (constexpr std::string_view mark = "\ufeff"; text.starts_with(mark))
    text.erase(0, mark.size());
  size_t kept = std::min(text.find('\r'), text.size());
  for (size_t at = kept; at < text.size(); ++at) {
    if (text[at] == '\r' && text[at + 1] == '\n') continue;
    text[kept++] = text[at] == '\r' ? '\n' : text[at];
  }
  text.resize(kept);
  return text;
}

}  // namespace lockstep
