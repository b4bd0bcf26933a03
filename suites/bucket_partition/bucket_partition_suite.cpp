#include "primitives/bucket_partition/bucket_partition.hpp"
#include "reference/buckets.hpp"
#include "suites/bucket_partition/bucket_trials.hpp"
#include "suites/kit/sort_check.hpp"
#include "suites/kit/suite_support.hpp"
#include "support/text.hpp"

namespace lockstep {
namespace {

using Role = BufferSpec::Role;
constexpr ElementType table_entry = ElementType::u64;

std::vector<Axis> partition_axes() {
  return {type_axis({"f32", "u32", "i32", "f64", "u64", "i64"}),
          Axis::of_words("stage", "which stages run", {"all", "count", "offsets", "scatter"}),
          Axis::of_counts("buckets", "one more than the pivots", 1024, 2,
                          BucketPartition::most_buckets),
          {"pivots",
           "given ones are items of the input; even ones divide the type's range",
           Axis::Kind::numbers,
           {"given", "even", "chosen"},
           "given"},
          {"groups", "how many share the input", Axis::Kind::count, {"auto"}, "auto", 1, 1 << 16},
          n_axis(),
          wg_axis(false),
          items_axis(32),
          algo_axis(BucketStages::algorithms),
          path_axis(),
          data_axis(),
          offset_axis()};
}

size_t listed_count(const Case& subject) {
  const auto words = split(subject["pivots"], ':');
  return parse_number(words[0]) ? words.size() : 0;
}

void run_reference(const Case& subject, const Bindings& run) {
  const u64 groups = groups_of(subject);
  const u64 share = BucketPartition::share_length(subject.count("n"), groups);
  const u64 buckets = subject.count("buckets");
  const auto array = [&](const char* name, u64 otherwise = 0) {
    return run.buffers.contains(name) ? on_host(run.buffers.at(name))
                                      : HostArray(table_entry, otherwise);
  };
  const auto does = [&](const char* stage) {
    return subject["stage"] == stage || subject["stage"] == "all";
  };
  const HostArray counts = array("counts", buckets * groups);
  const HostArray offsets = array("offsets", buckets * groups);
  if (subject["pivots"] == "chosen") reference::choose_pivots(array("in"), array("pivots"));
  if (does("count")) reference::count_buckets(array("in"), array("pivots"), share, counts);
  if (does("offsets")) reference::bucket_offsets(counts, offsets, array("starts"));
  if (does("scatter"))
    reference::scatter_buckets(array("in"), array("pivots"), share, offsets, array("out"));
}

class BucketPartitionSuite : public PrimitiveSuite {
 public:
  BucketPartitionSuite()
      : PrimitiveSuite("bucket_partition", "items moved into buckets by pivots", partition_axes()) {
  }

  [[nodiscard]] Case complete(Case partial) const override {
    if (!partial.has("buckets") && listed_count(partial) > 0) {
      partial.set("buckets", std::to_string(listed_count(partial) + 1));
    }
    return Suite::complete(std::move(partial));
  }

  [[nodiscard]] AxisValues fullest_counters() const override { return {{"data", "equal"}}; }

  [[nodiscard]] std::string conflict(const Case& partial) const override {
    if (partial["pivots"] == "chosen" && partial.has("stage") && partial["stage"] != "all") {
      return "pivots=chosen is for stage=all";
    }
    if (listed_count(partial) == 0) return "";
    if (listed_count(partial) >= BucketPartition::most_buckets) return "there are too many pivots";
    if (partial.has("buckets") && partial.count("buckets") != listed_count(partial) + 1) {
      return "buckets must be one more than the pivots";
    }
    try {
      return partial.has("type") ? BucketPartition::pivot_fault(listed_pivots(partial).value())
                                 : "";
    } catch (const UsageError& error) {
      return std::string("a pivot is wrong: ") + error.what();
    }
  }

  [[nodiscard]] std::vector<BufferSpec> buffers(const Case& subject) const override {
    const u64 offset = subject.count("offset");
    const u64 buckets = subject.count("buckets");
    const BufferSpec in{"in", Role::input, subject.type(), subject.count("n"), offset};
    const BufferSpec out{"out", Role::output, subject.type(), in.count, offset};
    const BufferSpec pivots{"pivots", subject["pivots"] == "chosen" ? Role::output : Role::input,
                            subject.type(), buckets - 1, offset};
    const BufferSpec starts{"starts", Role::output, table_entry, buckets + 1, offset};
    const auto table = [&](const char* name, Role role) {
      return BufferSpec{name, role, table_entry, buckets * groups_of(subject), offset};
    };
    const std::string& stage = subject["stage"];
    if (stage == "count") return {in, pivots, table("counts", Role::output)};
    if (stage == "offsets")
      return {table("counts", Role::input), table("offsets", Role::output), starts};
    if (stage == "scatter") return {in, pivots, table("offsets", Role::input), out};
    return {in, out, pivots, starts};
  }

  [[nodiscard]] std::vector<TrialRecipe> trials(const Case& subject, const Layout& layout,
                                                const DataSource& source) const override {
    const auto trials_for = [&](bool is_uniform) {
      return key_trials(subject, layout, source, "",
                        [=](const HostArray& in) { return bucket_trial(subject, in, is_uniform); });
    };
    auto recipes = trials_for(false);
    recipes[0] = trials_for(subject["data"] == "uniform")[0];
    return recipes;
  }

  /// A scatter's offsets are for its very items.
  [[nodiscard]] std::string varied_input(const Case& subject) const override {
    return subject["stage"] != "scatter" ? "in" : "";
  }

  [[nodiscard]] bool depends_on_positions() const override { return false; }

  [[nodiscard]] Implementation prepare(Device& device, const Case& subject) const override {
    const bool chooses = subject["pivots"] == "chosen";
    const auto plan = std::make_shared<BucketPartition>(
        device,
        BucketPartition::Options{subject.type(), subject.count("buckets"), subject.count("n"),
                                 groups_of(subject), chooses, shape_request(subject)});
    Implementation result = describe_plan(
        subject["stage"] == "count" ? plan->count_shape() : plan->shape(), plan->scratch_bytes());
    result.resolved.emplace_back("groups", std::to_string(groups_of(subject)));
    result.enqueue = [=, stage = subject["stage"]](const Bindings& run) {
      const auto at = [&](const char* name) { return run.buffers.at(name); };
      if (chooses) plan->enqueue_choose_pivots(at("in"), at("out"), at("pivots"));
      if (stage == "count") plan->enqueue_count(at("in"), at("pivots"), at("counts"));
      if (stage == "offsets")
        plan->enqueue_offsets(at("counts"), at("offsets"), at("starts"), at("scratch"));
      if (stage == "scatter")
        plan->enqueue_scatter(at("in"), at("pivots"), at("offsets"), at("out"), at("scratch"));
      if (stage == "all")
        plan->enqueue(at("in"), at("pivots"), at("out"), at("starts"), at("scratch"));
    };
    return result;
  }

  [[nodiscard]] Implementation reference(const Case& subject) const override {
    return {[subject](const Bindings& run) { run_reference(subject, run); }};
  }

  [[nodiscard]] std::string kernel_parameters(const Case& subject) const override {
    return "typedef " + subject["type"] + " T;\n#define BUCKETS " + subject["buckets"] + "\n";
  }
};

}  // namespace

const Suite& bucket_partition_suite() {
  static const BucketPartitionSuite suite;
  return suite;
}

}  // namespace lockstep
