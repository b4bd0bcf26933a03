#include "runner/providers/provider.hpp"
#include "support/text.hpp"

namespace lockstep {
namespace {

class OwnProvider : public Provider {
 public:
  using Provider::Provider;

  [[nodiscard]] Implementation prepare(Device& device, const Case& subject) const override {
    const Suite& suite = find_suite(subject.suite);
    return device.info().language == Language::none
               ? job_of<OwnKernels>(suite).reference(subject)
               : job_of<OwnKernels>(suite).prepare(device, subject);
  }
};

}  // namespace

std::unique_ptr<Provider> own_provider() {
  ProviderInfo info{"lockstep", ProviderInfo::Kind::own, ""};
  for (const Suite* suite : built_in_suites()) info.suites[suite->name()] = {suite->variant_axes()};
  return std::make_unique<OwnProvider>(info);
}

std::string as_impl_name(std::string name) {
  const auto is_reserved = [](char letter) {
    return static_cast<unsigned char>(letter) <= ' ' || has_text("/,[]", {&letter, 1});
  };
  std::replace_if(name.begin(), name.end(), is_reserved, '_');
  return name;
}

}  // namespace lockstep
