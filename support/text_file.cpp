#include "support/text_file.hpp"

#include <rapidjson/encodedstream.h>
#include <rapidjson/stringbuffer.h>

#include <optional>

#include "support/errors.hpp"

namespace lockstep {
namespace {

/// RapidJSON tells the Unicode encodings apart, by a mark or by where the zero bytes lie. Nothing
/// comes back if the bytes are not text in theirs.
std::optional<std::string> to_utf8(std::string bytes) {
  namespace rj = rapidjson;
  const size_t size = bytes.size();
  bytes.resize(std::max<size_t>(size, 4));  // It looks at four.
  rj::MemoryStream memory(bytes.data(), bytes.size());
  rj::AutoUTFInputStream<unsigned, rj::MemoryStream> in(memory);
  if (in.GetType() == rj::kUTF8) {
    bytes.resize(size);
    return std::move(bytes.erase(0, in.HasBOM() ? 3 : 0));
  }
  rj::StringBuffer out;
  while (in.Peek() != 0) {
    if (!rj::Transcoder<rj::AutoUTF<unsigned>, rj::UTF8<>>::Transcode(in, out)) return std::nullopt;
  }
  if (memory.Tell() < bytes.size() || bytes.size() % 2 != 0) return std::nullopt;
  return std::string(out.GetString(), out.GetSize());
}

}  // namespace

std::string read_text_file(const fs::path& path, std::uintmax_t largest) {
  auto decoded = to_utf8(read_file(path, largest));
  if (!decoded || decoded->find('\0') != std::string::npos) {
    throw UsageError(path.string() + ": not a text file, or a damaged one in UTF-16 or UTF-32");
  }
  std::string text = std::move(*decoded);
  size_t kept = std::min(text.find('\r'), text.size());
  for (size_t at = kept; at < text.size(); ++at) {
    if (text[at] == '\r' && text[at + 1] == '\n') continue;
    text[kept++] = text[at] == '\r' ? '\n' : text[at];
  }
  text.resize(kept);
  return text;
}

}  // namespace lockstep
