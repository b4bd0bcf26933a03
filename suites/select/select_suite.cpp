#include <fmt/format.h>

#include <cmath>

#include "primitives/select.hpp"
#include "reference/select.hpp"
#include "suites/kit/comparison.hpp"
#include "suites/kit/data.hpp"
#include "suites/kit/sort_check.hpp"
#include "suites/kit/suite_support.hpp"
#include "support/text.hpp"

namespace lockstep {
namespace {

using Role = BufferSpec::Role;

std::vector<Axis> select_axes() {
  return {
      type_axis({"u32", "u64", "f32", "i32", "i64", "f64"}),
      {"keep",
       "the share of the items that matches, or only the last",
       Axis::Kind::number,
       {"last"},
       "0.5"},
      {"threshold",
       "items below it match; by default it follows from `keep`",
       Axis::Kind::number,
       {"auto"},
       "auto"},
      Axis::of_counts_or("auto", "capacity", "the most items written; by default n", 0, ~u64{0}),
      n_axis(),
      wg_axis(false),
      items_axis(max_items_per_work_item),
      algo_axis(Select::algorithms),
      path_axis(),
      data_axis(),
      offset_axis(),
      stall_axis()};
}

u64 capacity_of(const Case& subject) {
  return subject.count(subject.fixes("capacity") ? "capacity" : "n");
}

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

HostArrays expected_for(const HostArray& in, Scalar threshold, u64 capacity) {
  const HostArray out(in.type(), capacity);
  const u64 count = reference::select(in, threshold, out);
  return {{"out", out.slice(0, std::min(count, capacity))},
          {"count", HostArray::of<u64>(ElementType::u64, {&count, 1})}};
}

/// As on a device that takes denormals for zero in `<`, but moves them whole.
HostArrays expected_when_flushed(const HostArray& in, Scalar threshold, u64 capacity) {
  const auto flushed = [&](Scalar value) {
    return std::fabs(value.number()) < float_format(in.type()).smallest_normal ? 0 : value.number();
  };
  const HostArray out(in.type(), capacity);
  u64 count = 0;
  for (u64 index = 0; index < in.size(); ++index) {
    if (!(flushed(in.at(index)) < flushed(threshold))) continue;
    if (count < capacity) out.set(count, in.at(index));
    ++count;
  }
  return {{"out", out.slice(0, std::min(count, capacity))},
          {"count", HostArray::of<u64>(ElementType::u64, {&count, 1})}};
}

Verdict check_selection(const Trial& trial, const HostArrays& outputs, const Layout& layout) {
  const HostArray& out = outputs.at("out");
  Verdict exact = check_beginnings(trial, outputs, layout);
  if (!exact.difference || layout.is_lockstep || !contains(layout.flushes_denormals, out.type()))
    return exact;
  const Trial flushed{
      {},
      {},
      expected_when_flushed(trial.inputs.at("in"), trial.values.at("threshold"), out.size()),
      {}};
  return check_beginnings(flushed, outputs, layout).difference ? exact : Verdict{};
}

Trial select_trial(const Case& subject, const HostArray& in) {
  const Scalar threshold = threshold_for(subject, in);
  Trial trial{{{"in", in}},
              {{"threshold", threshold}},
              expected_for(in, threshold, capacity_of(subject)),
              check_selection};
  trial.traffic = {in.size(),
                   in.bytes().size() + trial.expected["out"].bytes().size() + sizeof(u64)};
  return trial;
}

class SelectSuite : public Suite {
 public:
  SelectSuite() : Suite("select", "the items below a threshold, in order", select_axes()) {}

  [[nodiscard]] std::string conflict(const Case& partial) const override {
    if (partial.fixes("threshold") && partial.has("type")) {
      const auto threshold = fit_scalar(partial.type(), parse_number(partial["threshold"]).value());
      if (!threshold || std::isnan(threshold->number())) {
        return fmt::format("threshold={} is not a number of {}", partial["threshold"],
                           partial["type"]);
      }
    }
    if (partial["keep"] != "last") return share_conflict(partial, "keep");
    return partial["data"] == "file" ? "keep=last makes its own input" : "";
  }

  [[nodiscard]] std::vector<BufferSpec> buffers(const Case& subject) const override {
    const u64 offset = subject.count("offset");
    return {{"in", Role::input, subject.type(), subject.count("n"), offset},
            {"out", Role::output, subject.type(), capacity_of(subject), offset},
            {"count", Role::output, ElementType::u64, 1, offset}};
  }

  [[nodiscard]] std::vector<TrialRecipe> trials(const Case& subject, const Layout& layout,
                                                const DataSource& source) const override {
    auto recipes = key_trials(subject, layout, source, "", std::bind_front(select_trial, subject));
    if (subject["keep"] != "last") return recipes;
    std::erase_if(recipes, [](const TrialRecipe& recipe) { return recipe.follows_its_twin; });
    recipes[0] = {"ones and twos", "", [subject] {
                    const u64 n = subject.count("n");
                    return select_trial(subject,
                                        tabulate(subject.type(), n, [n]<class T>(T, u64 index) {
                                          return convert<T>(index + 1 == n ? 1 : 2);
                                        }));
                  }};
    return recipes;
  }

  [[nodiscard]] Applied applied(const Case& /*subject*/, const HostArrays& outputs) const override {
    return selection_of(outputs);
  }

  [[nodiscard]] Implementation prepare(Device& device, const Case& subject) const override {
    const u64 n = subject.count("n");
    const auto plan = std::make_shared<Select>(
        device, Select::Options{subject.type(), n, shape_request(subject)});
    Implementation result = describe_plan(plan->shape(), plan->scratch_bytes(n));
    result.enqueue = [plan, stall = static_cast<u32>(subject.count("stall"))](const Bindings& run) {
      plan->enqueue(run.buffers.at("in"), run.buffers.at("out"), run.buffers.at("count"),
                    run.buffers.at("scratch"), {run.values.at("threshold"), stall});
    };
    return result;
  }

  [[nodiscard]] Implementation reference(const Case& /*subject*/) const override {
    return {[](const Bindings& run) {
      on_host(run.buffers.at("count")).as<u64>()[0] =
          reference::select(on_host(run.buffers.at("in")), run.values.at("threshold"),
                            on_host(run.buffers.at("out")));
    }};
  }

  [[nodiscard]] Case numbered(Case subject) const override {
    return subject.with("capacity", std::to_string(capacity_of(subject)));
  }

  [[nodiscard]] std::string kernel_parameters(const Case& subject) const override {
    return "typedef " + subject["type"] + " T;\n";
  }

  [[nodiscard]] Values kernel_values(const Case& subject, Values given) const override {
    given.try_emplace("threshold", Scalar{subject.type(), 0});
    return given;
  }
};

}  // namespace

const Suite& select_suite() {
  static const SelectSuite suite;
  return suite;
}

}  // namespace lockstep
