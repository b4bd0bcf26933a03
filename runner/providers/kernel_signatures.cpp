#include "runner/providers/kernel_signatures.hpp"

#include <optional>

#include "suites/kit/expression.hpp"
#include "support/text.hpp"

namespace lockstep {
namespace {

using Tokens = std::span<const std::string>;

/// How long the comment, directive or literal is that starts `rest`. 0 if none does.
size_t skipped_length(std::string_view rest) {
  if (rest.starts_with("/*")) return std::min(rest.find("*/", 2), rest.size() - 2) + 2;
  const bool is_quote = rest[0] == '"' || rest[0] == '\'';
  if (!is_quote && !rest.starts_with("//") && rest[0] != '#') return 0;
  size_t at = 1;
  for (; at < rest.size() && rest[at] != '\n' && !(is_quote && rest[at] == rest[0]); ++at) {
    if (rest[at] == '\\') ++at;
    if (rest[0] == '#' && at < rest.size() && rest.substr(at).starts_with("/*")) return at;
  }
  return std::min(at + 1, rest.size());
}

/// Words and numbers, and each sign by itself.
std::vector<std::string> tokens_of(std::string_view rest) {
  const auto continues_word = [](char letter) {
    return std::isalnum(static_cast<unsigned char>(letter)) != 0 || letter == '_';
  };
  std::vector<std::string> tokens;
  while (!(rest = trim(rest)).empty()) {
    size_t length = skipped_length(rest);
    if (length == 0) {
      length = std::max<size_t>(
          1, static_cast<size_t>(std::ranges::find_if_not(rest, continues_word) - rest.begin()));
      tokens.emplace_back(rest.substr(0, length));
    }
    rest.remove_prefix(length);
  }
  return tokens;
}

/// The list in the brackets that open at `tokens[0]`, and how many tokens it took.
std::pair<std::vector<KernelSignature::Parameter>, size_t> read_list(Tokens tokens) {
  std::vector<KernelSignature::Parameter> list;
  std::vector<std::string> words;
  bool has_default = false;
  int depth = 0;
  size_t at = 0;
  do {
    const std::string& token = tokens[at++];
    depth += has_text("(<", token) ? 1 : has_text(")>", token) ? -1 : 0;
    if (depth == 0 || (depth == 1 && token == ",")) {
      // An array parameter is a pointer.
      const auto bracket = std::ranges::find(words, "[");
      if (bracket != words.end() && bracket != words.begin()) {
        words.erase(bracket, words.end());
        words.insert(words.end() - 1, "*");
      }
      const bool is_named = words.size() > 1 && is_identifier(words.back());
      if (!words.empty() && words != std::vector<std::string>{"void"})
        list.push_back({join(std::span(words).first(words.size() - (is_named ? 1 : 0)), " "),
                        is_named ? words.back() : "", has_default});
      words.clear();
      has_default = false;
    } else if (at > 1 && !(has_default |= token == "=")) {
      words.push_back(token);
    }
  } while (depth > 0 && at < tokens.size());
  return {list, at};
}

/// `head` is what stands before a "{".
std::optional<KernelSignature> read_head(Tokens head) {
  constexpr std::array marks = {"__global__", "kernel", "__kernel"};
  KernelSignature signature;
  bool is_marked = false;
  for (size_t at = 0; at + 1 < head.size(); ++at) {
    is_marked |= contains(marks, head[at]) && head[at + 1] != "(";
    if (head[at] == "template" && head[at + 1] == "<") {
      const auto [list, length] = read_list(head.subspan(at + 1));
      signature.template_parameters = list;
      at += length;
    } else if (head[at + 1] == "(") {
      // The earlier brackets are those of attributes, such as __launch_bounds__.
      const auto [list, length] = read_list(head.subspan(at + 1));
      signature.name = head[at];
      signature.parameters = list;
      at += length;
    }
  }
  if (!is_marked || !is_identifier(signature.name)) return std::nullopt;
  return signature;
}

}  // namespace

std::string KernelSignature::Parameter::element_type() const {
  const std::vector<std::pair<const char*, std::vector<const char*>>> spellings = {
      {"f64", {"double", "f64"}},
      {"f32", {"float", "f32"}},
      {"bf16", {"__nv_bfloat16", "nv_bfloat16", "__hip_bfloat16", "hip_bfloat16", "bf16"}},
      {"f16", {"half", "__half", "f16"}},
      {"u64", {"size_t", "ulong", "uint64_t", "u64"}},
      {"i64", {"long", "ptrdiff_t", "int64_t", "i64"}},
      {"u16", {"ushort", "uint16_t", "u16"}},
      {"i16", {"short", "int16_t", "i16"}},
      {"u8", {"uchar", "uint8_t", "bool", "u8"}},
      {"i8", {"char", "int8_t", "i8"}},
      {"u32", {"uint", "uint32_t", "u32"}},
      {"i32", {"int", "unsigned", "int32_t", "i32"}}};
  for (const auto& [element, words] : spellings) {
    if (std::ranges::any_of(words, [&](const char* word) { return mentions(type, word); }))
      return mentions(type, "unsigned") ? "u" + std::string(element + 1) : element;
  }
  return "";
}

std::string KernelSignature::instance() const {
  std::vector<std::string> arguments;
  for (const Parameter& parameter : template_parameters) {
    if (parameter.has_default) break;
    const bool is_type = mentions(parameter.type, "class") || mentions(parameter.type, "typename");
    arguments.emplace_back(is_type                            ? "{type}"
                           : mentions(parameter.type, "bool") ? "false"
                                                              : "{wg}");
  }
  return template_parameters.empty() ? name : name + "<" + join(arguments, ", ") + ">";
}

bool KernelSignature::Parameter::is_pointer() const { return has_text(type, "*"); }

bool KernelSignature::Parameter::is_local() const {
  return mentions(type, "local") || mentions(type, "__local");
}

bool KernelSignature::Parameter::points_to_const() const {
  const std::string target = type.substr(0, type.find('*'));
  return mentions(target, "const") || mentions(target, "constant") ||
         mentions(target, "__constant");
}

std::string KernelSignature::brief() const {
  std::vector<std::string> names;
  names.reserve(template_parameters.size());
  for (const Parameter& parameter : template_parameters) names.push_back(parameter.name);
  return names.empty() ? name : name + "<" + join(names, ", ") + ">";
}

std::vector<KernelSignature> kernel_signatures(std::string_view source) {
  const auto tokens = tokens_of(source);
  std::vector<KernelSignature> found;
  std::vector<std::string> scopes;  // for each open brace, what it adds to a name
  size_t begin = 0;
  for (size_t at = 0; at < tokens.size(); ++at) {
    if (!has_text("{};", tokens[at])) continue;
    const Tokens head = Tokens(tokens).subspan(begin, at - begin);
    begin = at + 1;
    if (tokens[at] == "}" && !scopes.empty()) scopes.pop_back();
    if (tokens[at] != "{") continue;
    if (auto signature = read_head(head)) {
      signature->name = join(scopes, "") + signature->name;
      if (std::ranges::count(found, signature->name, &KernelSignature::name) == 0)
        found.push_back(*signature);
    }
    const auto keyword = std::ranges::find(head, "namespace");
    scopes.push_back(head.end() - keyword > 1 ? join({keyword + 1, head.end()}, "") + "::" : "");
  }
  return found;
}

}  // namespace lockstep
