#include "suites/select/select_trials.hpp"

#include <cmath>

#include "reference/algebra.hpp"
#include "reference/select.hpp"
#include "suites/kit/comparison.hpp"
#include "suites/kit/suite_support.hpp"
#include "suites/kit/values.hpp"
#include "support/text.hpp"

namespace lockstep {
namespace {

/// One of the items, so that some equal it.
Scalar threshold_for(const Case& subject, const HostArray& in) {
  if (subject.fixes("threshold")) return parse_scalar(in.type(), subject["threshold"]);
  if (subject["keep"] == "last") return parse_scalar(in.type(), "2");
  std::vector<Scalar> sample;
  for (u64 index = 0; index < in.size(); index += in.size() / (1 << 16) + 1) {
    if (!std::isnan(in.at(index).number())) sample.push_back(in.at(index));
  }
  const auto rank =
      static_cast<size_t>(share_of(subject, "keep") * static_cast<double>(sample.size()));
  if (rank >= sample.size()) return empty_result_of(Op::min, in.type());
  std::ranges::nth_element(sample, sample.begin() + static_cast<i64>(rank), {}, &Scalar::number);
  return sample[rank];
}

/// The items of `in` that match are decided by those of `compared`.
HostArrays selected(const HostArrays& inputs, const HostArray& compared, Scalar threshold,
                    u64 capacity) {
  HostArrays expected;
  const auto select_from = [&](const std::string& from, const std::string& to) {
    const HostArray out(inputs.at(from).type(), capacity);
    const bool is_plain = from == "in" && compared.bytes().data() == inputs.at(from).bytes().data();
    const u64 count = is_plain ? reference::select(compared, threshold, out)
                               : reference::select(compared, threshold, compared.slice(0, 0),
                                                   inputs.at(from), out);
    expected[to] = out.slice(0, std::min(count, capacity));
    expected["count"] = HostArray::of<u64>(ElementType::u64, {&count, 1});
  };
  select_from("in", "out");
  if (inputs.contains("values_in")) select_from("values_in", "values_out");
  return expected;
}

/// As on a device that takes denormals for zero in `<`, but moves them whole.
HostArrays selected_when_flushed(const Trial& trial, u64 capacity) {
  const HostArray& in = trial.inputs.at("in");
  const auto flushed = [&](Scalar value) {
    return std::fabs(value.number()) < float_format(in.type()).smallest_normal
               ? Scalar{in.type(), 0}
               : value;
  };
  const HostArray compared(in.type(), in.size());
  for (u64 index = 0; index < in.size(); ++index) compared.set(index, flushed(in.at(index)));
  return selected(trial.inputs, compared, flushed(trial.values.at("threshold")), capacity);
}

/// What lies behind the matches is free, except that Lockstep's own kernels leave it as it was.
Verdict check_in_place(const Trial& trial, const HostArrays& outputs, const Layout& layout) {
  Layout anyone = layout;
  anyone.is_lockstep = false;
  Verdict verdict = check_beginnings(trial, outputs, anyone);
  for (const auto& [from, to] : {std::pair("in", "out"), std::pair("values_in", "values_out")}) {
    if (verdict.difference || !layout.is_lockstep || !outputs.contains(to)) break;
    const u64 filled = trial.expected.at(to).size();
    const u64 rest = outputs.at(to).size() - filled;
    verdict.difference = compare_bits(to, trial.inputs.at(from).slice(filled, rest),
                                      outputs.at(to).slice(filled, rest));
    if (verdict.difference) verdict.difference->index += filled;
  }
  return verdict;
}

Verdict check_selection(const Case& subject, const Trial& trial, const HostArrays& outputs,
                        const Layout& layout) {
  const auto check = subject.flag("in_place") ? check_in_place : check_beginnings;
  Verdict exact = check(trial, outputs, layout);
  if (!exact.difference || layout.is_lockstep ||
      !contains(layout.flushes_denormals, subject.type()))
    return exact;
  const Trial flushed{{}, {}, selected_when_flushed(trial, select_capacity(subject)), {}};
  return check(flushed, outputs, layout).difference ? exact : Verdict{};
}

}  // namespace

u64 select_capacity(const Case& subject) {
  const u64 capacity = subject.count(subject.fixes("capacity") ? "capacity" : "n");
  return subject.flag("in_place") ? std::min(capacity, subject.count("n")) : capacity;
}

Trial select_trial(const Case& subject, const DataSource& source, const HostArray& in) {
  const Scalar threshold = threshold_for(subject, in);
  Trial trial{
      {{"in", in}}, {{"threshold", threshold}}, {}, std::bind_front(check_selection, subject)};
  if (const auto type = values_type(subject))
    trial.inputs["values_in"] = values_for(*type, in.size(), source);
  trial.expected = selected(trial.inputs, in, threshold, select_capacity(subject));
  u64 bytes = 0;
  for (const HostArrays* arrays : {&trial.inputs, &trial.expected}) {
    for (const auto& entry : *arrays) bytes += entry.second.bytes().size();
  }
  trial.traffic = {in.size(), bytes};
  return trial;
}

}  // namespace lockstep
