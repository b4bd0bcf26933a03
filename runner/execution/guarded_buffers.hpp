#pragma once

#include "suites/suite.hpp"

namespace lockstep {

/// Bytes that read as huge values of opposite signs in every type, so that no sum absorbs them.
inline constexpr std::array<u8, 2> poisons = {0x7b, 0xf9};

/// Device buffers, each between two bands of poison that nothing may write.
class GuardedBuffers {
 public:
  GuardedBuffers(Device& device, const std::vector<BufferSpec>& specs);

  void bind(Bindings& bindings) const;
  /// Renews the bands.
  void poison_bands(u8 poison);
  /// Fills outputs and scratch. An output in place gets its input back instead.
  void poison_contents(u8 poison, const HostArrays& inputs);
  void write_inputs(const HostArrays& inputs);

  /// Throws a Finding if a band or an input has changed.
  void check_untouched(const HostArrays& inputs) const;
  [[nodiscard]] HostArrays read_outputs() const;

 private:
  struct Guarded {
    BufferSpec spec;
    Allocation allocation;
    Buffer items;
    bool is_overwritten = false;  ///< by an output in place
  };

  [[nodiscard]] HostArray read(const Buffer& buffer) const;
  static std::array<Buffer, 2> bands_of(const Guarded& buffer);

  Device& device_;
  std::map<std::string, Guarded> buffers_;
  u8 band_poison_ = 0;
};

}  // namespace lockstep
