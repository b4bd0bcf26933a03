#include <fmt/format.h>

#include "primitives/reduce/reduce.hpp"
#include "primitives/segmented_fold/segmented_reduce.hpp"
#include "reference/reduce.hpp"
#include "suites/kit/fold_trials.hpp"
#include "suites/kit/parallel_reference.hpp"
#include "suites/kit/segments.hpp"
#include "suites/kit/suite_support.hpp"
#include "suites/kit/sum_check.hpp"

namespace lockstep {
namespace {

Algebra reduce_algebra(const Case& subject) {
  const Op op = parse_op(subject["op"]);
  return {subject.type(), reduce_result_type(op, subject.type()), op};
}

Implementation prepare_segmented_reduce(Device& device, const Case& subject) {
  const u64 n = subject.count("n");
  const auto plan = std::make_shared<SegmentedReduce>(
      device, SegmentedReduce::Options{subject.type(), parse_op(subject["op"]), ElementType::u64, n,
                                       shape_request(subject)});
  Implementation result =
      describe_plan(plan->shape(), plan->scratch_bytes(n, segment_count(subject)));
  result.layout.addition_depth = plan->addition_depth(n, segment_count(subject));
  result.layout.is_repeatable = true;
  result.enqueue = [plan, fault = unread_fault(device)](const Bindings& run) {
    const auto& at = run.buffers;
    plan->enqueue_without_waiting(at.at("in"), at.at("out"), at.at("offsets"),
                                  fault->buffer(ElementType::u32), at.at("scratch"));
  };
  return result;
}

class ReduceSuite : public PrimitiveSuite {
 public:
  ReduceSuite()
      : PrimitiveSuite("reduce", "a whole array, or each of its segments, to one value",
                       {type_axis({"u32", "i32", "i64", "u64", "f16", "f32", "f64"}),
                        Axis::of_words("op", "the operator", {"add", "min", "max"}), segment_axis(),
                        n_axis(), wg_axis(false), items_axis(max_items_per_work_item),
                        algo_axis(Reduce::algorithms), path_axis(), data_axis(), offset_axis()}) {}

  /// No check can show that a device's fences reach far enough for it.
  [[nodiscard]] bool may_be_tuned_to(const std::string& algo) const override {
    return algo != "single_pass";
  }

  [[nodiscard]] std::string conflict(const Case& partial) const override {
    return segments_conflict(partial, SegmentedReduce::algorithms);
  }

  [[nodiscard]] std::vector<BufferSpec> buffers(const Case& subject) const override {
    const u64 offset = subject.count("offset");
    return with_offsets(
        {{"in", BufferSpec::Role::input, subject.type(), subject.count("n"), offset},
         {"out", BufferSpec::Role::output, reduce_algebra(subject).acc, segment_count(subject),
          offset}},
        subject);
  }

  [[nodiscard]] std::vector<TrialRecipe> trials(const Case& subject, const Layout& layout,
                                                const DataSource& source) const override {
    const Algebra algebra = reduce_algebra(subject);
    const Fold fold{
        algebra,
        std::nullopt,
        "",
        tile_edges(subject.count("n"), layout, source.seed),
        [=](const HostArray& in, std::optional<Scalar>) { return expected_reduce(algebra.op, in); },
        [=](const HostArray& in, const HostArray& out, const Layout& stated) {
          return check_total(algebra, in, out, stated);
        }};
    if (!has_segments(subject)) return fold_trials(fold, subject, layout, source);
    const auto fold_over = [&](const HostArray& offsets) {
      Fold each = fold;
      each.expected = [=](const HostArray& in, std::optional<Scalar>) {
        HostArray out(algebra.acc, offsets.size() - 1);
        reference::segmented_reduce(algebra.op, offsets, in, out);
        return out;
      };
      each.check_sums = std::bind_front(check_segment_totals, algebra, offsets);
      return each;
    };
    return segmented_fold_trials(fold_over, subject, layout, source);
  }

  [[nodiscard]] bool depends_on_positions() const override { return false; }

  [[nodiscard]] Implementation prepare(Device& device, const Case& subject) const override {
    if (has_segments(subject)) return prepare_segmented_reduce(device, subject);
    const u64 n = subject.count("n");
    const auto plan = std::make_shared<Reduce>(
        device,
        Reduce::Options{subject.type(), parse_op(subject["op"]), n, shape_request(subject)});
    Implementation result = describe_plan(plan->shape(), plan->scratch_bytes(n));
    result.layout.addition_depth = plan->addition_depth(n);
    result.layout.is_repeatable = true;
    result.enqueue = [plan](const Bindings& run) {
      plan->enqueue(run.buffers.at("in"), run.buffers.at("out"), run.buffers.at("scratch"));
    };
    return result;
  }

  [[nodiscard]] Implementation reference(const Case& subject) const override {
    const auto enqueue = [op = parse_op(subject["op"])](const Bindings& run) {
      const auto array = [&](const char* name) { return on_host(run.buffers.at(name)); };
      if (run.buffers.contains("offsets"))
        return reference::segmented_reduce(op, array("offsets"), array("in"), array("out"));
      array("out").set(0, reference::reduce(op, array("in")));
    };
    return {enqueue, {.addition_depth = 1, .is_repeatable = true}};
  }

  /// The case ran without the user's empty segments.
  [[nodiscard]] HostArray lined_up(const Case& subject, const HostArray& results,
                                   const HostArrays& companions) const override {
    if (!companions.contains("offsets")) return results;
    const auto offsets = companions.at("offsets").as<u64>();
    const Scalar empty = empty_result_of(parse_op(subject["op"]), results.type());
    HostArray all(results.type(), offsets.size() - 1);
    for (u64 segment = 0, next = 0; segment < all.size(); ++segment)
      all.set(segment, offsets[segment] == offsets[segment + 1] ? empty : results.at(next++));
    return all;
  }

  [[nodiscard]] Case fitted_to_companions(Case subject, const DataSource& source) const override {
    return fitted_to_offsets(subject, source);
  }

  [[nodiscard]] Case numbered(Case subject) const override { return with_segment_count(subject); }

  [[nodiscard]] std::string tuned_as(const Case& subject) const override {
    return name() + (has_segments(subject) ? "/segments" : "");
  }

  [[nodiscard]] std::string kernel_parameters(const Case& subject) const override {
    const Algebra algebra = reduce_algebra(subject);
    return fmt::format("typedef {} T;\ntypedef {} ACC;\n{}", name_of(algebra.type),
                       name_of(algebra.acc), operator_parameters(algebra));
  }

  [[nodiscard]] Values kernel_values(const Case& subject, Values given) const override {
    const Algebra algebra = reduce_algebra(subject);
    given["empty_result"] = empty_result_of(algebra.op, algebra.acc);
    return given;
  }
};

}  // namespace

const Suite& reduce_suite() {
  static const ReduceSuite suite;
  return suite;
}

}  // namespace lockstep
