#include <fmt/format.h>

#include <cmath>

#include "primitives/pipeline/pipeline.hpp"
#include "reference/pipeline.hpp"
#include "suites/kit/comparison.hpp"
#include "suites/kit/data.hpp"
#include "suites/kit/suite_support.hpp"
#include "support/random.hpp"

namespace lockstep {
namespace {

using Role = BufferSpec::Role;
constexpr u64 selected_slots = 255;
constexpr u64 most_ids = 1 << 16;

std::vector<Axis> pipeline_axes() {
  return {
      Axis::of_counts("n", "ids", 256, 0, most_ids),
      Axis::of_counts("bytes", "in each id's first buffer", 147253, 0, 1 << 24),
      Axis::of_counts("size_bits", "of the digest, added to `bytes` for the second buffer", 20, 0,
                      24),
      {"keep", "the share of the ids that survives the first step", Axis::Kind::number, {}, "1"},
      {"match", "the share of the survivors that is selected", Axis::Kind::number, {}, "0.25"},
      Axis::of_counts("batch", "buffers in each transform", 128, 1, most_ids).steering(),
      wg_axis(false),
      algo_axis(Queue::algorithms),
      path_axis(),
      Axis::of_words("data", "the ids: scattered, or counting from 0", {"sorted", "counting"}),
      offset_axis()};
}

reference::PipelineRule pipeline_rule(const Case& subject) {
  const u64 bytes = subject.count("bytes");
  const u64 sizes = u64{1} << subject.count("size_bits");
  const double match = share_of(subject, "match");
  return {
      static_cast<u32>(bytes), static_cast<u32>(sizes - 1),
      bytes + static_cast<u64>(std::ceil(share_of(subject, "keep") * static_cast<double>(sizes))),
      match < 1 ? static_cast<u64>(std::ldexp(match, 64)) : ~u64{0}};
}

Trial make_trial(const Case& subject, const DataSource& source) {
  const u64 n = subject.count("n");
  const u64 gap = subject["data"] == "counting" ? 1 : (u64{1} << 32U) / std::max<u64>(n, 1);
  const HostArray ids =
      source.file ? source.file->slice(0, n)
                  : tabulate(ElementType::u32, n, [&]<class T>(T, u64 index) {
                      return convert<T>(index * gap + random_at(source.seed, index) % gap);
                    });
  const reference::PipelineRule rule = pipeline_rule(subject);
  const HostArray sizes(ElementType::u32, n);
  const HostArray digests(ElementType::u64, 4 * n);
  const HostArray selected(ElementType::u64, selected_slots);
  const u64 count = reference::pipeline(rule, ids, sizes, digests, selected);
  const auto check = [count](const Trial& trial, const HostArrays& outputs, const Layout& layout) {
    Verdict verdict = check_beginnings(trial, outputs, layout);
    verdict.metrics["matches"] = static_cast<double>(count);
    return verdict;
  };
  return {{{"in", ids}},
          {{"limit", {ElementType::u64, rule.limit}}, {"target", {ElementType::u64, rule.target}}},
          {{"out", selected.slice(0, std::min(count, selected_slots))},
           {"count", HostArray::of<u64>(ElementType::u64, {&count, 1})},
           {"sizes", sizes},
           {"digests", digests}},
          check};
}

class PipelineSuite : public PrimitiveSuite {
 public:
  PipelineSuite()
      : PrimitiveSuite("pipeline", "generate, bwt, digest, queue and select, chained",
                       pipeline_axes()) {}

  [[nodiscard]] std::string conflict(const Case& partial) const override {
    const std::string keep = share_conflict(partial, "keep");
    return keep.empty() ? share_conflict(partial, "match") : keep;
  }

  [[nodiscard]] std::vector<BufferSpec> buffers(const Case& subject) const override {
    const u64 n = subject.count("n");
    const u64 offset = subject.count("offset");
    return {{"in", Role::input, ElementType::u32, n, offset},
            {"out", Role::output, ElementType::u64, selected_slots, offset},
            {"count", Role::output, ElementType::u64, 1, offset},
            {"sizes", Role::output, ElementType::u32, n, offset},
            {"digests", Role::output, ElementType::u64, 4 * n, offset}};
  }

  [[nodiscard]] std::vector<TrialRecipe> trials(const Case& subject, const Layout& /*layout*/,
                                                const DataSource& source) const override {
    return {{subject["data"] + " ids", "", [=] { return make_trial(subject, source); }}};
  }

  [[nodiscard]] std::string varied_input(const Case& /*subject*/) const override { return ""; }

  [[nodiscard]] u64 weight(const Case& subject) const override {
    const reference::PipelineRule rule = pipeline_rule(subject);
    return subject.count("n") * (u64{2} * rule.first_size + rule.size_mask / 2 + 1);
  }

  [[nodiscard]] std::optional<Case> sized_for_tuning(const Case& subject,
                                                     u64 items) const override {
    const u64 ids = items / subject.count("bytes");
    if (ids == 0 || items > 1 << 26) return std::nullopt;
    return subject.with("n", std::to_string(ids));
  }

  [[nodiscard]] FileForm file_form() const override {
    const auto fault = [](const HostArray& items) {
      const auto ids = items.as<u32>();
      const auto last = std::ranges::adjacent_find(ids, std::greater_equal{});
      return last == ids.end()
                 ? ""
                 : fmt::format("ids must ascend, but {} follows {}", last[1], last[0]);
    };
    return {.type = ElementType::u32, .fault = fault};
  }

  [[nodiscard]] Applied applied(const Case& /*subject*/, const HostArrays& outputs) const override {
    return selection_of(outputs);
  }

  [[nodiscard]] bool depends_on_positions() const override { return false; }

  [[nodiscard]] Implementation prepare(Device& device, const Case& subject) const override {
    const reference::PipelineRule rule = pipeline_rule(subject);
    const auto plan = std::make_shared<Pipeline>(
        device, Pipeline::Options{subject.count("n"), rule.first_size, rule.size_mask,
                                  subject.count("batch"), shape_request(subject)});
    Implementation result = describe_plan(plan->shape(), plan->scratch_bytes());
    result.work.synchronises = result.has_steps = true;
    result.enqueue = [=](const Bindings& run) {
      const auto at = [&](const char* name) { return run.buffers.at(name); };
      plan->enqueue({at("in"), rule.limit, rule.target, at("sizes"), at("digests"), at("out"),
                     at("count"), run.step},
                    at("scratch"));
    };
    return result;
  }

  [[nodiscard]] Implementation reference(const Case& subject) const override {
    const auto enqueue = [rule = pipeline_rule(subject)](const Bindings& run) {
      const auto array = [&](const char* name) { return on_host(run.buffers.at(name)); };
      array("count").as<u64>()[0] = reference::pipeline(rule, array("in"), array("sizes"),
                                                        array("digests"), array("out"), run.step);
    };
    return {.enqueue = enqueue, .has_steps = true};
  }

  [[nodiscard]] std::string kernel_parameters(const Case& /*subject*/) const override { return ""; }

  [[nodiscard]] Values kernel_values(const Case& /*subject*/, Values given) const override {
    for (const char* name : {"limit", "target"}) given.try_emplace(name);
    return given;
  }
};

}  // namespace

const Suite& pipeline_suite() {
  static const PipelineSuite suite;
  return suite;
}

}  // namespace lockstep
