#include "primitives/wg_reduce/wg_reduce.hpp"
#include "reference/wg_reduce.hpp"
#include "suites/kit/fold_trials.hpp"
#include "suites/kit/parallel_reference.hpp"
#include "suites/kit/suite_support.hpp"
#include "suites/kit/sum_check.hpp"
#include "support/harness_files.hpp"

namespace lockstep {
namespace {

Algebra group_algebra(const Case& subject) {
  return {subject.type(), subject.type(), parse_op(subject["op"])};
}

/// One slot in each group, moving along from group to group, and the last item.
std::vector<u64> moving_slots(u64 n, u64 group_size, u64 seed) {
  std::vector<u64> places;
  for (u64 first = 0; first < n; first += group_size) {
    places.push_back(std::min(first + (seed + n + first / group_size) % group_size, n - 1));
  }
  return places;
}

class WgReduceSuite : public PrimitiveSuite {
 public:
  WgReduceSuite()
      : PrimitiveSuite(
            "wg_reduce", "every work-item gets the reduction of its group",
            {type_axis({"u32", "i32", "i64", "u64", "f16", "f32", "f64"}),
             Axis::of_words("op", "the operator", {"add", "min", "max"}), n_axis(), wg_axis(true),
             algo_axis(WgReduce::algorithms), path_axis(), data_axis(), offset_axis(),
             Axis::of_counts("calls", "made one after another on the same scratch", 1, 1, 16)
                 .steering()}) {}

  [[nodiscard]] std::string conflict(const Case& partial) const override {
    const bool floats = partial.has("type") && is_float(partial.type());
    return floats && partial["algo"] == "atomic" ? "algo=atomic is for integer types" : "";
  }

  [[nodiscard]] std::vector<BufferSpec> buffers(const Case& subject) const override {
    return in_and_out(subject);
  }

  [[nodiscard]] std::vector<TrialRecipe> trials(const Case& subject, const Layout& layout,
                                                const DataSource& source) const override {
    const Algebra algebra = group_algebra(subject);
    // The group size is part of this contract, so the case decides it wherever it can.
    const u64 size = subject.fixes("wg") ? Extent::parse(subject["wg"]).total() : layout.wg;
    Fold fold{algebra, std::nullopt, std::to_string(size), {}, {}, {}};
    if (algebra.op != Op::add) {
      fold.planted_places = {moving_slots(subject.count("n"), size, source.seed)};
    }
    fold.expected = [=](const HostArray& in, std::optional<Scalar>) {
      return expected_wg_reduce(algebra.op, size, in);
    };
    fold.check_sums = [=](const HostArray& in, const HostArray& out, Layout stated) {
      stated.wg = size;
      return check_group_sums(algebra, in, out, stated);
    };
    return fold_trials(fold, subject, layout, source);
  }

  [[nodiscard]] Implementation prepare(Device& device, const Case& subject) const override {
    const auto plan = std::make_shared<WgReduce>(
        device, WgReduce::Options{subject.type(), parse_op(subject["op"]), subject.count("calls"),
                                  shape_request(subject), subject.count("n")});
    Implementation result = describe_plan(plan->shape(), 0);
    result.layout.addition_depth = plan->addition_depth();
    result.enqueue = [plan](const Bindings& run) {
      plan->enqueue(run.buffers.at("in"), run.buffers.at("out"));
    };
    return result;
  }

  [[nodiscard]] Implementation reference(const Case& subject) const override {
    const Extent size = shape_request(subject).wg.value_or(Extent{untuned_group_size});
    const auto enqueue = [size, op = parse_op(subject["op"])](const Bindings& run) {
      reference::wg_reduce(op, size.total(), on_host(run.buffers.at("in")),
                           on_host(run.buffers.at("out")));
    };
    return {enqueue, {.wg = size.total(), .addition_depth = 1}, {{"wg", size.text()}}};
  }

  [[nodiscard]] std::string kernel_parameters(const Case& subject) const override {
    return "typedef " + subject["type"] + " T;\n" + operator_parameters(group_algebra(subject));
  }

  [[nodiscard]] bool tile_is_in_contract() const override { return true; }

  [[nodiscard]] std::string starter_placeholders() const override {
    return "#define OP(a, b) (a)\n#define IDENTITY ((T)0)\n";
  }

  [[nodiscard]] std::string starter(Language language) const override {
    const char* file = language == Language::hip ? "my_wg_reduce.hip" : "my_wg_reduce.cl";
    return std::string(harness_file(file).value());
  }
};

}  // namespace

const Suite& wg_reduce_suite() {
  static const WgReduceSuite suite;
  return suite;
}

}  // namespace lockstep
