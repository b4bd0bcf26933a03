// A worker keeps its interpreter, since importing NumPy takes longer than most calls.
// python_host.py describes what the two say to each other.

#include <fcntl.h>
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>
#include <nlohmann/json.hpp>

#include "contracts/host_function.hpp"
#include "formats/array_file.hpp"
#include "support/harness_files.hpp"
#include "support/text.hpp"

namespace lockstep {
namespace {

using Request = nlohmann::json;

class Interpreter {
 public:
  explicit Interpreter(const HostCall& call) {
    const std::string chosen = environment("LOCKSTEP_PYTHON");
    const std::string program = chosen.empty() ? "python3" : chosen;
    if (!find_program(program))
      call.fail("needs Python, and " + program +
                " was not found. Install python3 and python3-numpy, or set LOCKSTEP_PYTHON");
    std::array<int, 2> ends{};
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0)
      throw SystemError("cannot start Python: " + system_message());
    socket_ = Descriptor(ends[0]);
    const Descriptor theirs(ends[1]);
    const Descriptor nothing(open("/dev/null", O_RDONLY | O_CLOEXEC));
    // With -c, Python would let the working folder's files stand in for its own modules.
    const std::string script =
        "import sys; sys.path = [folder for folder in sys.path if folder]\n" +
        std::string(harness_file("python_host.py").value());
    process_.emplace(Command{{program, "-B", "-c", script}},
                     std::vector<std::pair<int, int>>{{nothing.get(), STDIN_FILENO},
                                                      {output_.descriptor(), STDOUT_FILENO},
                                                      {output_.descriptor(), STDERR_FILENO},
                                                      {theirs.get(), 3}});
  }

  /// Returns the names of the arrays that the function gave.
  std::vector<std::string> ask(const HostCall& call, const Request& request) {
    const std::string line = request.dump(-1, ' ', false, Request::error_handler_t::replace) + "\n";
    // If this fails, the interpreter has ended, which the wait below reports.
    send(socket_.get(), line.data(), line.size(), MSG_NOSIGNAL);
    std::string answer;
    const auto has_answer = [&] {
      pollfd waiting{socket_.get(), POLLIN, 0};
      if (poll(&waiting, 1, 50) <= 0) return false;
      std::array<char, 4096> block{};
      const ssize_t got = recv(socket_.get(), block.data(), block.size(), 0);
      if (got <= 0) {
        const std::string ending = describe_ending(process_->wait());
        call.fail(ending, output_.take(4000));
      }
      return answer.append(block.data(), static_cast<size_t>(got)).ends_with('\n');
    };
    call.await(has_answer, process_.value(), output_);
    const std::string output = output_.take(4000);
    const JsonView reply = JsonView::parse(answer, "Python's answer");
    if (const auto problem = reply.find("problem")) call.fail(problem->text(), output);
    return reply["given"].words();
  }

 private:
  Descriptor socket_;
  OutputCapture output_;
  std::optional<Process> process_;
};

/// NumPy has no bf16.
ElementType type_in_python(ElementType type) {
  return type == ElementType::bf16 ? ElementType::f32 : type;
}

/// It also gives the file that size.
Request describe_array(const ArraySpec& spec, const ArrayInMemory& file) {
  const ElementType type = type_in_python(spec.type);
  file.resize(spec.count() * size_of(type));
  return {{"path", file.path()},
          {"dtype", name_of(type).substr(0, 1) + std::to_string(size_of(type))},
          {"shape", spec.shape}};
}

Request axis_value(const std::string& value) {
  if (value == "true" || value == "false") return value == "true";
  Request number = Request::parse(value, nullptr, false);
  if (number.is_number()) return number;
  if (const auto other = parse_number(value)) return static_cast<double>(*other);
  return value;
}

}  // namespace

HostArrays call_python_function(const HostCall& call) {
  Request request = {{"source", call.function.source.string()},
                     {"function", call.function.name},
                     {"axes", Request::object()},
                     {"inputs", Request::object()},
                     {"results", Request::object()},
                     {"needs_all", call.is_reference()}};
  if (!call.is_reference()) request["seed"] = call.seed;
  for (const AxisList& list : call.contract.axes)
    request["axes"][list.axis] = axis_value(call.subject[list.axis]);
  // After a failure the interpreter may be in any state, so only a call that succeeds hands it on.
  // Each folder has its own, since two may hold modules of one name.
  static std::map<fs::path, std::unique_ptr<Interpreter>> interpreters;
  std::unique_ptr<Interpreter>& idle = interpreters[call.function.source.parent_path()];
  auto interpreter = idle ? std::move(idle) : std::make_unique<Interpreter>(call);
  // The files are kept too, since fresh pages take longer than most references.
  static std::map<std::string, ArrayInMemory> input_files;
  static std::map<std::string, ArrayInMemory> result_files;
  for (const ContractBuffer& input : call.contract.inputs) {
    const HostArray& items = call.inputs.at(input.name);
    request["inputs"][input.name] = describe_array(input.in(call.subject), input_files[input.name]);
    input_files[input.name].write_at(0, converted(items, type_in_python(items.type())).bytes());
  }
  for (const ContractBuffer& result : call.results())
    request["results"][result.name] =
        describe_array(result.in(call.subject), result_files[result.name]);
  const auto given = interpreter->ask(call, request);
  idle = std::move(interpreter);

  HostArrays results;
  for (const ContractBuffer& result : call.results()) {
    if (!contains(given, result.name)) continue;
    const ArraySpec spec = result.in(call.subject);
    const HostArray items = result_files[spec.name].read(type_in_python(spec.type), spec.count());
    results[spec.name] = items;
    if (spec.type != ElementType::bf16) continue;
    const HostArray rounded = results[spec.name] = HostArray(spec.type, items.size());
    std::ranges::transform(items.as<float>(), rounded.as<BFloat16>().begin(),
                           convert<BFloat16, float>);
  }
  return results;
}

}  // namespace lockstep
