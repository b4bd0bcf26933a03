#pragma once

#include "runner/providers/kernel_description.hpp"

namespace lockstep {

/// A description's steps for one case on one device, with its loops unrolled and everything
/// evaluated but the buffers and run-time values.
class PreparedSteps {
 public:
  /// `buffers` are the contract's and the scratch. Throws Unsupported for a launch that cannot run.
  PreparedSteps(const KernelDescription& description, Device& device, const Case& subject,
                std::vector<BufferSpec> buffers);

  /// Each once.
  [[nodiscard]] std::vector<std::string> kernel_names() const;
  void find_kernels_in(const Program& program);
  void enqueue(const Bindings& run, const Values& values) const;

 private:
  using Description = KernelDescription;

  void add_all(const std::vector<Description::Step>& steps, const Case& subject);
  void add(const Description::LaunchStep& step, const Case& subject);
  void add(const Description::FillStep& step, const Case& subject);
  void add(const Description::CopyStep& step, const Case& subject);
  void add(const Description::LoopStep& step, const Case& subject);
  [[nodiscard]] const BufferSpec& buffer_named(const std::string& name) const;

  Device& device_;
  std::vector<BufferSpec> buffers_;
  std::map<std::string, std::unique_ptr<Kernel>> kernels_;
  std::vector<std::function<void(const Bindings&, const Values&)>> steps_;
  u64 trips_ = 0;
};

}  // namespace lockstep
