#include "backends/opencl/opencl_program.hpp"

#include "backends/opencl/describe_device.hpp"
#include "backends/opencl/driver_checks.hpp"
#include "support/text.hpp"

namespace lockstep::opencl {
namespace {

class OpenClProgram : public Program {
 public:
  explicit OpenClProgram(Owned<cl_program> program) : program_(std::move(program)) {}

  [[nodiscard]] std::unique_ptr<Kernel> kernel(const std::string& name) const override {
    auto kernel = std::make_unique<OpenClKernel>(name);
    cl_int status = CL_SUCCESS;
    kernel->handle.reset(clCreateKernel(program_.get(), name.c_str(), &status));
    if (status == CL_INVALID_KERNEL_NAME)
      throw MissingKernel("the program has no kernel named " + name);
    check("clCreateKernel", status);
    return kernel;
  }

 private:
  Owned<cl_program> program_;
};

/// The program's binary for `device`, which may be one of several in its context.
std::string binary_of(cl_program program, cl_device_id device) {
  const auto devices =
      query_list<cl_device_id>(clGetProgramInfo, program, cl_program_info{CL_PROGRAM_DEVICES});
  const auto sizes =
      query_list<size_t>(clGetProgramInfo, program, cl_program_info{CL_PROGRAM_BINARY_SIZES});
  const auto index =
      static_cast<size_t>(std::find(devices.begin(), devices.end(), device) - devices.begin());
  std::string binary(sizes.at(index), '\0');
  std::vector<char*> targets(sizes.size());
  targets[index] = binary.data();
  LOCKSTEP_CL(clGetProgramInfo, program, CL_PROGRAM_BINARIES, targets.size() * sizeof(char*),
              targets.data(), nullptr);
  return binary;
}

/// Drivers split their options at blanks, except between double quotes.
std::string option_line(std::vector<std::string> options) {
  for (std::string& option : options) {
    if (!has_text(option, " ")) continue;
    const size_t value = option.starts_with("-I") ? 2 : option.find('=') + 1;
    option = fmt::format("{}\"{}\"", option.substr(0, value), option.substr(value));
  }
  return join(options, " ");
}

bool can_create_kernels(cl_program program) {
  const auto names =
      query_text(clGetProgramInfo, program, cl_program_info{CL_PROGRAM_KERNEL_NAMES});
  const auto kernels = split(names, ';');
  return std::all_of(kernels.begin(), kernels.end(), [&](const std::string& name) {
    return Owned<cl_kernel>(clCreateKernel(program, name.c_str(), nullptr)) != nullptr;
  });
}

}  // namespace

ProgramBuilder::ProgramBuilder(cl_context context, cl_device_id device, const DeviceInfo& info,
                               const DeviceOptions& options)
    : context_(context),
      device_(device),
      language_(language_option(device)),
      cache_(info, options),
      is_oclgrind_(info.kind == DeviceKind::checker),
      // Asking PoCL for a binary compiles every kernel a second time, and it keeps a cache itself.
      stores_binaries_(options.use_cache && !is_oclgrind_ &&
                       info.platform != "Portable Computing Language") {}

std::shared_ptr<const Program> ProgramBuilder::build(const CompilerInput& input) const {
  const std::string& source = input.text;
  std::string options = option_line(input.options);
  if (!has_text(options, "-cl-std")) options = language_ + " " + options;
  if (is_oclgrind_) options += " -DLOCKSTEP_OCLGRIND=1";
  const std::string key = cache_.key(input, options + driver_settings());
  Owned<cl_program> program;
  if (const auto binary = stores_binaries_ ? cache_.load(key) : std::nullopt) {
    program = from_binary(*binary, options);
  }
  if (!program) {
    // The typedef brings our key into the driver's own cache, which trusts version strings.
    program = from_source(fmt::format("typedef int lockstep_key_{};\n{}", key, source), options);
    if (stores_binaries_) cache_.store(key, binary_of(program.get(), device_));
  }
  // The optimiser can leave intrinsics that Oclgrind does not know, such as llvm.abs.
  if (is_oclgrind_ && !can_create_kernels(program.get())) {
    program = from_source(source, options + " -cl-opt-disable");
  }
  return std::make_shared<OpenClProgram>(std::move(program));
}

Owned<cl_program> ProgramBuilder::from_source(const std::string& source,
                                              const std::string& options) const {
  const char* text = source.c_str();
  auto program = LOCKSTEP_CL_CREATE(clCreateProgramWithSource, context_, 1U, &text, nullptr);
  const cl_int status =
      clBuildProgram(program.get(), 1, &device_, options.c_str(), nullptr, nullptr);
  if (status == CL_BUILD_PROGRAM_FAILURE || status == CL_INVALID_BUILD_OPTIONS ||
      status == CL_INVALID_BINARY) {
    const std::string log = query_text(clGetProgramBuildInfo, program.get(), device_,
                                       cl_program_build_info{CL_PROGRAM_BUILD_LOG});
    throw BuildError(fmt::format("{}\n{}", trim(log), describe_failure("clBuildProgram", status)));
  }
  check("clBuildProgram", status);
  return program;
}

Owned<cl_program> ProgramBuilder::from_binary(const std::string& binary,
                                              const std::string& options) const {
  const size_t size = binary.size();
  const auto* bytes = reinterpret_cast<const unsigned char*>(binary.data());
  cl_int status = CL_SUCCESS;
  Owned<cl_program> program(
      clCreateProgramWithBinary(context_, 1, &device_, &size, &bytes, nullptr, &status));
  if (status == CL_SUCCESS) {
    status = clBuildProgram(program.get(), 1, &device_, options.c_str(), nullptr, nullptr);
  }
  if (status != CL_SUCCESS) program.reset();
  return program;
}

}  // namespace lockstep::opencl
