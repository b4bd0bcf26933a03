#include "primitives/bucket_sort.hpp"
#include "primitives/detail/key_order.hpp"
#include "suites/kit/comparison.hpp"
#include "suites/kit/sort_check.hpp"
#include "suites/kit/suite_support.hpp"
#include "support/text.hpp"

namespace lockstep {
namespace {

class BucketSortSuite : public Suite {
 public:
  BucketSortSuite()
      : Suite("bucket_sort", "a whole array in ascending order",
              {type_axis({"f32", "u32", "i32", "f64", "u64", "i64"}), n_axis(), wg_axis(false),
               items_axis(48), algo_axis(BucketSort::algorithms), path_axis(), data_axis(),
               offset_axis(),
               Axis::of_counts("sampled_levels",
                               "sample sort: after these, pivots split the range of keys evenly",
                               BucketSort::Options{}.sampled_levels, 0, 64)
                   .steering()}) {}

  [[nodiscard]] std::vector<BufferSpec> buffers(const Case& subject) const override {
    return in_and_out(subject);
  }

  [[nodiscard]] std::vector<TrialRecipe> trials(const Case& subject, const Layout& layout,
                                                const DataSource& source) const override {
    return key_trials(subject, layout, source, "", [](const HostArray& keys) {
      return Trial{{{"in", keys}}, {}, {{"out", sorted_copy(keys)}}, check_bits};
    });
  }

  [[nodiscard]] Implementation prepare(Device& device, const Case& subject) const override {
    const u64 n = subject.count("n");
    const auto plan = std::make_shared<BucketSort>(
        device, BucketSort::Options{subject.type(), n, subject.count("sampled_levels"),
                                    shape_request(subject)});
    Implementation result = describe_plan(plan->shape(), plan->scratch_bytes(n));
    result.work.synchronises = plan->waits_on_queue();
    result.enqueue = [plan](const Bindings& run) {
      plan->enqueue(run.buffers.at("in"), run.buffers.at("out"), run.buffers.at("scratch"));
    };
    return result;
  }

  [[nodiscard]] Implementation reference(const Case& /*subject*/) const override {
    return {[](const Bindings& run) {
      reference::sort(on_host(run.buffers.at("in")), on_host(run.buffers.at("out")));
    }};
  }

  /// `auto` must never wait on the queue.
  [[nodiscard]] bool may_be_tuned_to(const std::string& algo) const override {
    return contains(RadixSort::algorithms, algo);
  }

  [[nodiscard]] std::string kernel_parameters(const Case& subject) const override {
    return typed_less(subject.type(), false, "");
  }
};

}  // namespace

const Suite& bucket_sort_suite() {
  static const BucketSortSuite suite;
  return suite;
}

}  // namespace lockstep
