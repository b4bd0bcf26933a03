#include "runner/execution/serve.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/resource.h>

#include <cstdlib>

#include "core/backend.hpp"
#include "reports/formats/json_writer.hpp"
#include "runner/execution/executor.hpp"
#include "support/stopwatch.hpp"

namespace lockstep {
namespace {

/// Without destructors or exit handlers: those of a runtime whose device has failed may hang.
[[noreturn]] void leave() { std::_Exit(EXIT_SUCCESS); }

void say(std::string line) {
  if (!send_line(worker_socket, std::move(line))) leave();
}

std::string listen(LineReader& reader) {
  for (;;) {
    if (auto line = reader.take_line()) return std::move(*line);
    if (!reader.fill(worker_socket)) leave();
  }
}

Providers load_providers(const WorkerSetup& setup) {
  Providers providers;
  providers.push_back(own_provider());
  std::ranges::move(load_kernels(setup.kernels), std::back_inserter(providers));
  for (const auto& path : setup.plugins) providers.push_back(load_plugin(path));
  return providers;
}

[[noreturn]] void serve_jobs(LineReader& reader, Device& device, const Providers& providers,
                             const WorkerSetup& setup) {
  size_t current = 0;
  Stopwatch since_step;
  const auto on_step = [&](size_t position) {
    constexpr double often_enough = 0.05;
    if (position == current && since_step.seconds() < often_enough) return;
    current = position;
    since_step.restart();
    say(fmt::format("step\t{}", position));
  };
  const auto on_result = [](size_t position, const CaseResult& result) {
    std::fflush(nullptr);
    say(fmt::format("result\t{}\t{}", position, to_json(result)));
  };
  Executor executor(device, providers, setup, {on_step, on_result});
  while (executor.is_fit()) {
    const Job job = decode_job(listen(reader));
    current = 0;
    since_step.restart();
    executor.run(job);
    say(executor.is_fit() ? "done" : "retire");
  }
  leave();
}

}  // namespace

void serve() {
  if (fcntl(worker_socket, F_SETFD, FD_CLOEXEC) != 0) {
    throw UsageError("workers are started by lockstep itself");
  }
  // Crashes are ordinary results here, and a sweep may have thousands.
  const rlimit no_core_files{0, 0};
  setrlimit(RLIMIT_CORE, &no_core_files);
  LineReader reader;
  const WorkerSetup setup = decode_setup(listen(reader));
  Greeting greeting;
  std::unique_ptr<Device> device;
  Providers providers;
  try {
    if (setup.index >= 0) {
      DeviceOptions options{setup.build_options, setup.use_cache};
      // Early enough for the checker to say where the kernel was.
      options.launch_seconds = 0.8 * setup.timeout;
      device = load_backend(setup.backend).open(static_cast<size_t>(setup.index), options);
      device->make_current();
    } else if (!setup.backend.empty()) {
      greeting.devices = load_backend(setup.backend).list();
    }
    providers = load_providers(setup);
  } catch (const std::exception& error) {
    say("error\t" + encode_error(error));
    leave();
  }
  for (const auto& provider : providers) greeting.providers.push_back(provider->info());
  say("ready\t" + encode(greeting));
  if (!device) leave();
  serve_jobs(reader, *device, providers, setup);
}

}  // namespace lockstep
