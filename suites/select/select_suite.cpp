#include <fmt/format.h>

#include <cmath>

#include "primitives/select/select.hpp"
#include "reference/select.hpp"
#include "suites/kit/data.hpp"
#include "suites/kit/sort_check.hpp"
#include "suites/kit/suite_support.hpp"
#include "suites/kit/values.hpp"
#include "suites/select/select_trials.hpp"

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
      values_axis().opt_in(),
      Axis::of_words("in_place", "whether the matches overwrite the input", {"false", "true"})
          .opt_in(),
      n_axis(),
      wg_axis(false),
      items_axis(max_items_per_work_item),
      algo_axis(Select::algorithms),
      path_axis(),
      data_axis(),
      offset_axis(),
      stall_axis()};
}

class SelectSuite : public PrimitiveSuite {
 public:
  SelectSuite()
      : PrimitiveSuite("select", "the items below a threshold, in order", select_axes()) {}

  [[nodiscard]] AxisValues fullest_counters() const override {
    return {{"keep", "1"}, {"threshold", "auto"}, {"capacity", "auto"}};
  }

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
    auto specs = in_and_out(subject);
    if (subject.flag("in_place")) {
      specs[1].overwrites = "in";
    } else {
      specs[1].count = select_capacity(subject);
    }
    specs.push_back({"count", Role::output, ElementType::u64, 1, offset});
    return with_values(specs, subject);
  }

  [[nodiscard]] std::vector<TrialRecipe> trials(const Case& subject, const Layout& layout,
                                                const DataSource& source) const override {
    auto recipes =
        key_trials(subject, layout, source, "", std::bind_front(select_trial, subject, source));
    if (subject["keep"] != "last") return recipes;
    std::erase_if(recipes, [](const TrialRecipe& recipe) { return recipe.follows_its_twin; });
    recipes[0] = {"ones and twos", "", [subject, source] {
                    const u64 n = subject.count("n");
                    return select_trial(subject, source,
                                        tabulate(subject.type(), n, [n]<class T>(T, u64 index) {
                                          return convert<T>(index + 1 == n ? 1 : 2);
                                        }));
                  }};
    return recipes;
  }

  [[nodiscard]] Applied applied(const Case& /*subject*/, const HostArrays& outputs) const override {
    return selection_of(outputs);
  }

  [[nodiscard]] u64 most_applied(const Case& subject, u64 /*file_items*/) const override {
    return select_capacity(subject);
  }

  [[nodiscard]] bool depends_on_positions() const override { return false; }

  [[nodiscard]] Implementation prepare(Device& device, const Case& subject) const override {
    const u64 n = subject.count("n");
    const auto plan =
        std::make_shared<Select>(device, Select::Options{.type = subject.type(),
                                                         .most_items = n,
                                                         .shape = shape_request(subject),
                                                         .in_place = subject.flag("in_place"),
                                                         .values = values_type(subject),
                                                         .typical_size = n});
    Implementation result = describe_plan(plan->shape(), plan->scratch_bytes(n));
    result.enqueue = [plan, capacity = select_capacity(subject),
                      stall = static_cast<u32>(subject.count("stall"))](const Bindings& run) {
      const auto& at = run.buffers;
      const Buffer out = at.at("out").slice(0, capacity);
      const Select::Call call{run.values.at("threshold"), stall};
      if (!at.contains("values_in"))
        return plan->enqueue(at.at("in"), out, at.at("count"), at.at("scratch"), call);
      plan->enqueue(at.at("in"), out, at.at("values_in"), at.at("values_out"), at.at("count"),
                    at.at("scratch"), call);
    };
    return result;
  }

  [[nodiscard]] Implementation reference(const Case& subject) const override {
    return {[capacity = select_capacity(subject)](const Bindings& run) {
      const auto array = std::bind_front(on_host_if_any, std::cref(run));
      const auto room_in = [&](const HostArray& out) {
        return out.slice(0, std::min(capacity, out.size()));
      };
      array("count").as<u64>()[0] =
          reference::select(array("in"), run.values.at("threshold"), room_in(array("out")),
                            array("values_in"), room_in(array("values_out")));
    }};
  }

  [[nodiscard]] std::string tuned_as(const Case& subject) const override {
    return name() + (values_type(subject) ? "/pairs" : "");
  }

  [[nodiscard]] Case numbered(Case subject) const override {
    return subject.with("capacity", std::to_string(select_capacity(subject)));
  }

  [[nodiscard]] std::string kernel_parameters(const Case& subject) const override {
    return "typedef " + subject["type"] + " T;\n" + values_parameters(subject);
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
