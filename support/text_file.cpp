#include "support/text_file.hpp"

#include <fmt/format.h>
#include <iconv.h>

#include "core/errors.hpp"
#include "support/text.hpp"

namespace lockstep {
namespace {

/// Empty for UTF-8. Without a mark, UTF-16 shows as a zero byte in the first character.
std::string encoding_of(std::string_view bytes) {
  using std::string_view_literals::operator""sv;
  if (bytes.starts_with("\xff\xfe\0\0"sv) || bytes.starts_with("\0\0\xfe\xff"sv)) return "UTF-32";
  if (bytes.starts_with("\xff\xfe") || bytes.starts_with("\xfe\xff")) return "UTF-16";
  if (bytes.size() < 2 || (bytes[0] == '\0') == (bytes[1] == '\0')) return "";
  return bytes[0] == '\0' ? "UTF-16BE" : "UTF-16LE";
}

std::string to_utf8(std::string bytes, const std::string& encoding, const fs::path& path) {
  std::string text(2 * bytes.size(), '\0');
  char* from = bytes.data();
  char* to = text.data();
  size_t unread = bytes.size();
  size_t room = text.size();
  iconv_t converter = iconv_open("UTF-8", encoding.c_str());
  if (reinterpret_cast<std::intptr_t>(converter) == -1) throw Error("cannot decode " + encoding);
  iconv(converter, &from, &unread, &to, &room);
  iconv_close(converter);
  if (unread > 0) {
    throw UsageError(
        fmt::format("{}: byte {} is not valid {}", path.string(), bytes.size() - unread, encoding));
  }
  text.resize(text.size() - room);
  return text;
}

}  // namespace

std::string read_text_file(const fs::path& path, std::uintmax_t largest) {
  std::error_code unknown_size;
  if (fs::file_size(path, unknown_size) > largest && !unknown_size) {
    throw UsageError(fmt::format("{}: such a file is limited to {}", path.string(),
                                 format_bytes(static_cast<double>(largest))));
  }
  std::string text = read_file(path);
  if (const auto encoding = encoding_of(text); !encoding.empty()) {
    text = to_utf8(std::move(text), encoding, path);
  }
  if (text.find('\0') != std::string::npos) throw UsageError(path.string() + ": not a text file");

  if (text.starts_with("\xef\xbb\xbf")) text.erase(0, 3);
  size_t kept = std::min(text.find('\r'), text.size());
  for (size_t at = kept; at < text.size(); ++at) {
    if (text[at] == '\r' && text[at + 1] == '\n') continue;
    text[kept++] = text[at] == '\r' ? '\n' : text[at];
  }
  text.resize(kept);
  return text;
}

}  // namespace lockstep
