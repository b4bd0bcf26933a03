#include "primitives/bucket_sort/bucket_sort.hpp"
#include "primitives/common/key_order.hpp"
#include "primitives/segmented_sort/segmented_sort.hpp"
#include "suites/bucket_sort/sort_trials.hpp"
#include "suites/kit/segments.hpp"
#include "suites/kit/sort_check.hpp"
#include "suites/kit/suite_support.hpp"
#include "suites/kit/values.hpp"
#include "support/text.hpp"

namespace lockstep {
namespace {

std::vector<Axis> bucket_sort_axes() {
  return {type_axis({"f32", "u32", "i32", "f64", "u64", "i64"}),
          values_axis().opt_in(),
          Axis::of_words("order", "of the keys", {"ascending", "descending"}).opt_in(),
          stable_axis().tacit(),
          segment_axis(),
          n_axis(),
          wg_axis(false),
          items_axis(48),
          algo_axis(BucketSort::algorithms),
          path_axis(),
          data_axis(),
          offset_axis(),
          Axis::of_counts("sampled_levels",
                          "sample sort: after these, pivots split the range of keys evenly",
                          BucketSort::Options{}.sampled_levels, 0, 64)
              .steering(),
          Axis::of_words("waits", "with segments: whether the call waits to check the offsets",
                         {"true", "false"})
              .steering()
              .tacit()};
}

BucketSort::Options whole_sort_options(const Case& subject) {
  BucketSort::Options options{.shape = shape_request(subject),
                              .values = values_type(subject),
                              .is_descending = subject["order"] == "descending"};
  if (subject.has("type")) options.type = subject.type();
  if (subject.has("n")) options.typical_size = options.most_items = subject.count("n");
  if (subject.has("sampled_levels")) options.sampled_levels = subject.count("sampled_levels");
  return options;
}

/// Its `enqueue` is `enqueue_without_waiting`. A suite's offsets are sound, so the fault goes
/// unread.
class SortThatNeverWaits : public SegmentedSort {
 public:
  SortThatNeverWaits(Device& device, const Options& options)
      : SegmentedSort(device, options), fault_(device.allocate(sizeof(u32))) {}

  void enqueue(const Buffer& in, const Buffer& out, const Buffer& offsets, const Buffer& scratch) {
    enqueue_without_waiting(in, out, offsets, fault_.buffer(ElementType::u32), scratch);
  }
  void enqueue(const Buffer& in, const Buffer& out, const Buffer& values_in,
               const Buffer& values_out, const Buffer& offsets, const Buffer& scratch) {
    enqueue_without_waiting(in, out, values_in, values_out, offsets,
                            fault_.buffer(ElementType::u32), scratch);
  }

 private:
  Allocation fault_;
};

/// `more` names the buffers that a plan takes between the pairs and the scratch.
template <class Plan, class... Names>
Implementation describe_sort(const std::shared_ptr<Plan>& plan, u64 n, bool waits_on_queue,
                             Names... more) {
  Implementation result = describe_plan(plan->shape(), plan->scratch_bytes(n));
  result.work.synchronises = waits_on_queue;
  result.enqueue = [=](const Bindings& run) {
    const auto& at = run.buffers;
    if (!at.contains("values_in"))
      return plan->enqueue(at.at("in"), at.at("out"), at.at(more)..., at.at("scratch"));
    plan->enqueue(at.at("in"), at.at("out"), at.at("values_in"), at.at("values_out"),
                  at.at(more)..., at.at("scratch"));
  };
  return result;
}

class BucketSortSuite : public PrimitiveSuite {
 public:
  BucketSortSuite()
      : PrimitiveSuite("bucket_sort", "a whole array in order, or each of its segments",
                       bucket_sort_axes()) {}

  [[nodiscard]] AxisValues fullest_counters() const override { return {{"data", "equal"}}; }

  [[nodiscard]] std::string conflict(const Case& partial) const override {
    const BucketSort::Options options = whole_sort_options(partial);
    if (partial["waits"] == "false" && partial["segment"] == "none")
      return "waits=false needs segments";
    if (!has_segments(partial)) return BucketSort::conflict(options);
    if (options.shape.algo.value_or("radix") != "radix" ||
        options.sampled_levels != BucketSort::Options{}.sampled_levels)
      return "segments need algo=radix";
    return partial.has("n") && options.most_items > SegmentedSort::most_items
               ? "segments need n below 2^32-1"
               : "";
  }

  [[nodiscard]] std::vector<BufferSpec> buffers(const Case& subject) const override {
    return with_offsets(with_values(in_and_out(subject), subject), subject);
  }

  [[nodiscard]] std::vector<TrialRecipe> trials(const Case& subject, const Layout& layout,
                                                const DataSource& source) const override {
    return key_trials(subject, layout, source, "",
                      std::bind_front(whole_sort_trial, subject, source));
  }

  [[nodiscard]] Case fitted_to_companions(Case subject, const DataSource& source) const override {
    return fitted_to_offsets(subject, source);
  }

  [[nodiscard]] bool depends_on_positions() const override { return false; }

  [[nodiscard]] Implementation prepare(Device& device, const Case& subject) const override {
    const BucketSort::Options options = whole_sort_options(subject);
    if (has_segments(subject)) {
      const SegmentedSort::Options segmented{options.type,          options.values,
                                             options.is_descending, ElementType::u64,
                                             options.most_items,    options.shape};
      if (subject["waits"] == "false")
        return describe_sort(std::make_shared<SortThatNeverWaits>(device, segmented),
                             options.most_items, false, "offsets");
      return describe_sort(std::make_shared<SegmentedSort>(device, segmented), options.most_items,
                           true, "offsets");
    }
    const auto plan = std::make_shared<BucketSort>(device, options);
    return describe_sort(plan, options.most_items, plan->waits_on_queue());
  }

  [[nodiscard]] Implementation reference(const Case& subject) const override {
    return {[order = whole_sort_order(subject)](const Bindings& run) {
      const auto array = std::bind_front(on_host_if_any, std::cref(run));
      if (run.buffers.contains("offsets"))
        return reference::segmented_sort(order, array("offsets"), array("in"), array("out"),
                                         array("values_in"), array("values_out"));
      reference::block_sort(order, array("in").size(), array("in"), array("out"),
                            array("values_in"), array("values_out"));
    }};
  }

  [[nodiscard]] Case numbered(Case subject) const override { return with_segment_count(subject); }

  [[nodiscard]] std::string tuned_as(const Case& subject) const override {
    return name() + (has_segments(subject) ? "/segments" : values_type(subject) ? "/pairs" : "");
  }

  /// `auto` must never wait on the queue.
  [[nodiscard]] bool may_be_tuned_to(const std::string& algo) const override {
    return contains(RadixSort::algorithms, algo);
  }

  [[nodiscard]] std::string kernel_parameters(const Case& subject) const override {
    return typed_less(subject.type(), subject["order"] == "descending", "") +
           values_parameters(subject);
  }
};

}  // namespace

const Suite& bucket_sort_suite() {
  static const BucketSortSuite suite;
  return suite;
}

}  // namespace lockstep
