#pragma once

#include <gtest/gtest.h>

#include "core/backend.hpp"
#include "suites/suite.hpp"

namespace lockstep {

/// Such as "opencl_0" or "sim_0": the devices of every backend on this machine.
std::vector<std::string> present_devices(bool with_cpu);

/// A test that holds one device against known answers, in this process.
class OnDevice : public testing::TestWithParam<std::string> {
 protected:
  static Backend& backend();
  static std::unique_ptr<Device> open(const DeviceOptions& options = {});

  /// Runs a case such as "scan/type=u8" on dirty buffers. Open axes take their fallbacks.
  static HostArrays run_all(Device& device, const std::string& id, const HostArrays& inputs,
                            const Values& values = {});
  HostArray run(const std::string& id, const HostArray& in, const Values& values = {}) {
    return run_all(*device, id, {{"in", in}}, values).at("out");
  }

  std::unique_ptr<Device> device = open();
};

inline std::string device_test_name(const testing::TestParamInfo<std::string>& info) {
  return info.param;
}

}  // namespace lockstep
