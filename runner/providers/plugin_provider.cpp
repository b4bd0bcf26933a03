#include <dlfcn.h>
#include <fmt/format.h>

#include "peers/plugin.hpp"
#include "runner/providers/provider.hpp"

namespace lockstep {
namespace {

plugin::Request request_for(const Device& device, const Case& subject) {
  constexpr std::array backends = {"cpu", "opencl", "hip"};
  return {subject.suite,
          {subject.axes.begin(), subject.axes.end()},
          backends.at(static_cast<size_t>(device.info().language)),
          device.info().vendor,
          device.native_queue()};
}

plugin::Arguments arguments_for(const Bindings& run) {
  plugin::Arguments arguments;
  for (const auto& [name, buffer] : run.buffers) {
    plugin::Memory& memory = name == "scratch" ? arguments.scratch : arguments.buffers[name];
    memory = {buffer.handle, buffer.byte_offset(), buffer.count};
  }
  for (const auto& [name, value] : run.values) arguments.values[name] = value.bits;
  return arguments;
}

class PluginProvider : public Provider {
 public:
  PluginProvider(ProviderInfo info, const plugin::Plugin& plugin)
      : Provider(std::move(info)), plugin_(plugin) {}

  [[nodiscard]] std::string declines(Device& device, const Case& subject) const override {
    if (device.info().language == Language::opencl && device.native_queue() == nullptr)
      return "a plug-in needs an OpenCL queue, which the checker does not have";
    return plugin_.out_of_scope(request_for(device, subject));
  }

  [[nodiscard]] Implementation prepare(Device& device, const Case& subject) const override {
    const std::shared_ptr<plugin::Operation> operation =
        plugin_.prepare(request_for(device, subject));
    if (!operation) throw Error("the plug-in prepared no operation");
    const auto resolved = operation->resolved();
    Case sized = subject;
    for (const auto& [axis, value] : resolved) {
      if (!sized.fixes(axis)) sized.set(axis, value);
    }
    sized = Scope{}.untuned(sized);
    return {.enqueue = [operation](const Bindings& run) { operation->enqueue(arguments_for(run)); },
            .layout = {.wg = Extent::parse(sized["wg"]).total(),
                       .items = sized.count("items"),
                       .addition_depth = operation->addition_depth(),
                       .takes_nan = operation->takes_nan(),
                       .takes_infinity = operation->takes_nan()},
            .resolved = {resolved.begin(), resolved.end()},
            .scratch = {{"scratch", BufferSpec::Role::scratch, ElementType::u8,
                         operation->scratch_bytes()}},
            .work = {.synchronises = operation->synchronises(), .is_foreign = true}};
  }

 private:
  const plugin::Plugin& plugin_;
};

}  // namespace

std::unique_ptr<Provider> load_plugin(const fs::path& path) {
  // Never closed: the runtimes that it loads keep threads and exit handlers.
  void* library = dlopen(fs::absolute(path).c_str(), RTLD_NOW | RTLD_LOCAL);
  void* entry = library != nullptr ? dlsym(library, "lockstep_plugin_v1") : nullptr;
  if (entry == nullptr) throw UsageError(fmt::format("cannot load the plug-in: {}", dlerror()));
  const plugin::Plugin& plugin = *reinterpret_cast<decltype(&lockstep_plugin_v1)>(entry)();
  ProviderInfo info{as_impl_name(plugin.name()), ProviderInfo::Kind::plugin, path};
  for (const plugin::Offer& offer : plugin.offers()) info.suites[offer.suite] = {offer.shape_axes};
  for (const Suite* suite : built_in_suites()) {
    const auto offered = info.suites.find(suite->name());
    if (offered != info.suites.end())
      offered->second.close_unnamed_axes(*suite, offered->second.obeys);
  }
  return std::make_unique<PluginProvider>(info, plugin);
}

}  // namespace lockstep
