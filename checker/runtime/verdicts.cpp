#include "checker/runtime/verdicts.hpp"

#include <fmt/format.h>
#include <sys/uio.h>

#include <cstdio>
#include <iostream>

namespace lockstep::checker {

void send(Message kind, std::string_view text) {
  char end = '\0';
  const std::array<iovec, 3> parts = {
      {{&kind, 1}, {const_cast<char*>(text.data()), text.size()}, {&end, 1}}};
  // With nobody listening, a finding would be lost.
  if (writev(message_descriptor, parts.data(), parts.size()) < 0) std::_Exit(EXIT_FAILURE);
}

void end_program() {
  std::cout.flush();
  std::fflush(stdout);
  send(Message::stop);
  std::_Exit(EXIT_FAILURE);
}

Diagnosis diagnose_host(const std::string& detector, const std::string& deed, const CallStack& call,
                        const std::string& remedy) {
  const SourceLine source = call.line();
  std::string text = fmt::format("{} at {}{}", deed, source.brief(), source.quoted("in host code"));
  const auto lines = call.lines();
  for (size_t index = 1; index < lines.size(); ++index)
    text += fmt::format("\n        called at {}:{}", lines[index].file, lines[index].line);
  return {detector, remedy.empty() ? text : text + "\nfix: " + remedy, {source}};
}

Verdicts::Verdicts(Reporter& reporter) : reporter_(reporter) {
  reporter.listener = [this](const Diagnosis& found) { on_finding(found); };
}

void Verdicts::note(const std::string& text) {
  if (notes_.insert(text).second) send(Message::note, text);
}

void Verdicts::on_finding(const Diagnosis& found) {
  // Its lines identify it, in whichever launch or instance of a template.
  std::set<std::string> lines;
  for (const SourceLine& source : found.lines)
    lines.insert(fmt::format("{}:{}", source.file, source.line));
  std::string key = found.detector;
  for (const std::string& line : lines) key += " " + line;
  if (findings_.empty()) since_first_finding_.restart();
  if (findings_.insert(key).second) send(Message::finding, found.detector + ": " + found.text);
  keep_up();
  // Once lanes have parted, what follows is no GPU's behaviour.
  constexpr size_t most_findings = 10;
  if (found.detector == "divergence" || findings_.size() == most_findings) end_program();
}

void Verdicts::keep_up() {
  for (const std::string& text : reporter_.take_notes()) note(text);
  constexpr double seconds_for_more = 10;
  if (!findings_.empty() && since_first_finding_.seconds() > seconds_for_more) end_program();
}

}  // namespace lockstep::checker
