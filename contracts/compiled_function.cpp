// The system's compiler builds the user's source together with compiled_host.inc, once in a run.
// The program then runs once for each call.

#include <fmt/format.h>
#include <unistd.h>

#include "contracts/host_function.hpp"
#include "contracts/trial_store.hpp"
#include "suites/kit/expression.hpp"
#include "support/harness_files.hpp"
#include "support/text.hpp"
#include "support/text_file.hpp"

namespace lockstep {
namespace {

/// As compiled_host.inc exits after the function has returned.
constexpr int returned_status = 42;

std::string type_in_c(ElementType type) {
  if (type == ElementType::f32) return "float";
  if (type == ElementType::f64) return "double";
  return fmt::format("{}int{}_t", is_signed_integer(type) ? "" : "u", 8 * size_of(type));
}

void run_to_its_end(const HostCall& call, const Command& command, int right_status,
                    const std::string& problem) {
  OutputCapture output;
  Process process(command,
                  {{output.descriptor(), STDOUT_FILENO}, {output.descriptor(), STDERR_FILENO}});
  call.await([&] { return process.ends_within(50); }, process, output);
  if (process.wait() == right_status) return;
  call.fail(problem.empty() ? describe_ending(process.wait()) : problem, output.take(8000));
}

fs::path build_program(const HostCall& call, const std::vector<std::string>& arguments) {
  const fs::path& source = call.function.source;
  const bool is_c = source.extension() == ".c";
  const std::string call_text = fmt::format("{}({})", call.function.name, join(arguments, ", "));
  const TrialStore store(call.work);
  const std::string key = source.string() + call_text;
  const Descriptor held = store.lock(key);
  fs::path program = store.path_of(key);
  if (fs::exists(program)) return program;

  const std::string chosen = environment(is_c ? "CC" : "CXX");
  auto words = split_shell_words(chosen.empty() ? (is_c ? "cc" : "c++") : chosen);
  if (words.empty() || !find_program(words[0]))
    call.fail(fmt::format("needs a compiler. Install {}, or set {}", is_c ? "gcc" : "g++",
                          is_c ? "CC" : "CXX"));
  const fs::path whole = fs::path(program) += source.extension();
  write_file(whole, fmt::format("#define main users_main\n#line 1 {:?}\n{}\n#line 1 \"Lockstep's "
                                "call\"\n#define LOCKSTEP_CALL {}\n{}",
                                source.string(), read_text_file(source), call_text,
                                harness_file("compiled_host.inc").value()));
  const fs::path draft = fs::path(program) += ".draft";
  words.insert(words.end(), {is_c ? "-Werror=implicit-function-declaration" : "-std=c++20", "-O2",
                             "-g", "-ffp-contract=off", "-rdynamic", "-pthread", "-iquote",
                             source.parent_path(), whole, "-lm", "-o", draft});
  if (is_c) words.emplace_back("-Werror=int-conversion");
  run_to_its_end(call, {words}, 0, "does not compile with the contract's \"args\":");
  fs::rename(draft, program);
  return program;
}

/// A buffer's file is a whole number of pages, and its items lie at the end.
struct PaddedFile {
  PaddedFile(ArraySpec array, const HostArrays& inputs) : spec(std::move(array)) {
    constexpr u64 largest_page = 1 << 16;
    const u64 size = ceil_div(bytes() + 1, largest_page) * largest_page;
    file.resize(size);
    padding = size - bytes();
    if (inputs.contains(spec.name)) file.write_at(padding, inputs.at(spec.name).bytes());
  }

  [[nodiscard]] u64 bytes() const { return spec.count() * size_of(spec.type); }
  [[nodiscard]] HostArray items() const {
    const u64 skipped = padding / size_of(spec.type);
    return file.read(spec.type, skipped + spec.count()).slice(skipped, spec.count());
  }

  ArraySpec spec;
  ArrayInMemory file;
  u64 padding = 0;
};

}  // namespace

HostArrays call_compiled_function(const HostCall& call) {
  std::map<std::string, PaddedFile> files;
  std::vector<std::string> in_source;
  std::vector<std::string> words = {""};
  for (const HostFunction::Argument& argument : call.function.arguments) {
    if (argument.type.empty()) {
      const ContractBuffer* input = call.contract.find_input(argument.text);
      const ContractBuffer& buffer =
          input != nullptr
              ? *input
              : *std::ranges::find(call.contract.outputs, argument.text, &ContractBuffer::name);
      const PaddedFile& padded =
          files.try_emplace(buffer.name, buffer.in(call.subject), call.inputs).first->second;
      in_source.push_back(
          fmt::format("LOCKSTEP_BUFFER({}, {})", type_in_c(padded.spec.type), in_source.size()));
      words.insert(words.end(), {padded.file.path(), std::to_string(padded.bytes())});
      continue;
    }
    const ElementType type = call.subject.type_named(argument.type);
    const long double number =
        evaluate_number(argument.text, call.subject.with("seed", std::to_string(call.seed)));
    const auto value = fit_scalar(type, number);
    if (!value) call.fail(fmt::format("cannot take {} as {}", number, name_of(type)));
    in_source.push_back(fmt::format("LOCKSTEP_NUMBER({}, {})", type_in_c(type), in_source.size()));
    words.insert(words.end(), {"number", std::to_string(value->bits)});
  }
  words[0] = build_program(call, in_source);
  run_to_its_end(call, {words}, returned_status, "");

  HostArrays results;
  for (const ContractBuffer& result : call.results()) {
    if (files.contains(result.name)) results[result.name] = files.at(result.name).items();
  }
  return results;
}

}  // namespace lockstep
