#pragma once

#include "contracts/contract.hpp"

namespace lockstep {

/// A contract as a suite. Besides the contract's axes it has `wg`, `data` and `impl`.
class ContractSuite : public Suite {
 public:
  explicit ContractSuite(Contract contract);

  /// Makes the contract one of `all_suites`, unless it is already. Throws a UsageError if another
  /// suite has its name.
  static const ContractSuite& enrol(Contract contract);
  /// Null for a built-in suite.
  static const ContractSuite* of(const Suite& suite) {
    return dynamic_cast<const ContractSuite*>(&suite);
  }

  [[nodiscard]] const Contract& contract() const { return contract_; }
  /// Its part of a stock profile.
  [[nodiscard]] std::vector<Sweep> sweeps(const std::string& profile) const;
  /// The floating-point operations of one run, or 0 if the contract does not say.
  [[nodiscard]] u64 flops(const Case& subject) const;
  /// The items of the largest buffer.
  [[nodiscard]] u64 items(const Case& subject) const;

  [[nodiscard]] std::string conflict(const Case& partial) const override;
  [[nodiscard]] std::vector<BufferSpec> buffers(const Case& subject) const override;
  [[nodiscard]] std::vector<TrialRecipe> trials(const Case& subject, const Layout& layout,
                                                const DataSource& source) const override;
  [[nodiscard]] std::string varied_input(const Case& subject) const override;
  [[nodiscard]] Traffic traffic(const Case& subject) const override;
  [[nodiscard]] u64 weight(const Case& subject) const override;
  [[nodiscard]] std::vector<std::string> size_axes() const override { return size_axes_; }
  [[nodiscard]] std::string condition() const override { return contract_.where; }
  [[nodiscard]] bool lists_its_sizes() const override { return true; }

 private:
  Contract contract_;
  std::vector<std::string> size_axes_;
};

/// Under which name a case finds a user's file for one input among a worker's arrays.
inline std::string contract_input_name(const std::string& buffer) { return "input " + buffer; }

}  // namespace lockstep
