// Text from users and drivers, made harmless for each format.
#pragma once

#include <string>
#include <string_view>

namespace lockstep {

/// On one line, without the control characters that a terminal obeys.
std::string plain_text(std::string_view text);
/// For an attribute or an element. What XML cannot hold becomes U+FFFD.
std::string xml_text(std::string_view text);
/// On one line, with no markup, table cell, link or mention left in it.
std::string markdown_text(std::string_view text);
/// A fenced block that nothing in `text` can close.
std::string markdown_block(std::string_view text);

}  // namespace lockstep
