#pragma once

#include <memory>

#include "runner/providers/scope.hpp"
#include "support/files.hpp"

namespace lockstep {

/// A source of implementations: Lockstep itself, a user's kernel, or a plug-in.
class Provider {
 public:
  explicit Provider(ProviderInfo info) : info_(std::move(info)) {}
  virtual ~Provider() = default;

  [[nodiscard]] const ProviderInfo& info() const { return info_; }
  /// Why it does not cover a case that its Scope allows, or an empty string.
  [[nodiscard]] virtual std::string declines(Device& /*device*/, const Case& /*subject*/) const {
    return "";
  }
  [[nodiscard]] virtual Implementation prepare(Device& device, const Case& subject) const = 0;

 private:
  ProviderInfo info_;
};

/// Lockstep's kernels, or the reference on a device that has none.
std::unique_ptr<Provider> own_provider();
/// A `.cl` or `.hip` file, or a JSON description of existing kernels.
std::unique_ptr<Provider> load_kernel(const fs::path& path);
/// Files of one language that share a name get their folders' names before it.
std::vector<std::unique_ptr<Provider>> load_kernels(const std::vector<std::string>& paths);
/// Only for workers: the library may load a GPU runtime.
std::unique_ptr<Provider> load_plugin(const fs::path& path);

/// `name` with the characters that ids and value lists reserve replaced.
std::string as_impl_name(std::string name);

}  // namespace lockstep
