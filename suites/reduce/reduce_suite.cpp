#include <fmt/format.h>

#include "primitives/reduce/reduce.hpp"
#include "reference/reduce.hpp"
#include "suites/kit/fold_trials.hpp"
#include "suites/kit/parallel_reference.hpp"
#include "suites/kit/suite_support.hpp"
#include "suites/kit/sum_check.hpp"

namespace lockstep {
namespace {

Algebra reduce_algebra(const Case& subject) {
  const Op op = parse_op(subject["op"]);
  return {subject.type(), reduce_result_type(op, subject.type()), op};
}

class ReduceSuite : public PrimitiveSuite {
 public:
  ReduceSuite()
      : PrimitiveSuite("reduce", "a whole array to one value",
                       {type_axis({"u32", "i32", "i64", "u64", "f16", "f32", "f64"}),
                        Axis::of_words("op", "the operator", {"add", "min", "max"}), n_axis(),
                        wg_axis(false), items_axis(max_items_per_work_item),
                        algo_axis(Reduce::algorithms), path_axis(), data_axis(), offset_axis()}) {}

  /// No check can show that a device's fences reach far enough for it.
  [[nodiscard]] bool may_be_tuned_to(const std::string& algo) const override {
    return algo != "single_pass";
  }

  [[nodiscard]] std::vector<BufferSpec> buffers(const Case& subject) const override {
    const u64 offset = subject.count("offset");
    return {{"in", BufferSpec::Role::input, subject.type(), subject.count("n"), offset},
            {"out", BufferSpec::Role::output, reduce_algebra(subject).acc, 1, offset}};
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
    return fold_trials(fold, subject, layout, source);
  }

  [[nodiscard]] bool depends_on_positions() const override { return false; }

  [[nodiscard]] Implementation prepare(Device& device, const Case& subject) const override {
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
      on_host(run.buffers.at("out")).set(0, reference::reduce(op, on_host(run.buffers.at("in"))));
    };
    return {enqueue, {.addition_depth = 1, .is_repeatable = true}};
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
