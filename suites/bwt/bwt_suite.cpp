#include <fmt/format.h>

#include "primitives/bwt/inverse_bwt.hpp"
#include "suites/bwt/inverse_trials.hpp"
#include "suites/kit/byte_data.hpp"
#include "suites/kit/suite_support.hpp"

namespace lockstep {
namespace {

using Role = BufferSpec::Role;
constexpr u64 widest_stride = u64{1} << 32U;

std::vector<Axis> bwt_axes() {
  return {
      Axis::of_words("direction", "the transform, or its undoing", {"forward", "inverse"}).opt_in(),
      Axis::of_counts("n", "bytes in each buffer of text; if ragged, in the largest", 147253, 0,
                      Bwt::most_bytes),
      Axis::of_counts_or("auto", "batch", "buffers; by default one, or as many as --input fills", 0,
                         1 << 24),
      Axis::of_words("ragged", "whether the sizes differ", {"false", "true"}),
      Axis::of_counts("lead", "bytes of padding before each buffer, within its stride", 0, 0,
                      1 << 20),
      Axis::of_counts_or("auto", "stride",
                         "bytes from one input to the next; by default the fewest", 0,
                         widest_stride),
      Axis::of_counts_or("auto", "out_stride", "likewise for outputs", 1, widest_stride),
      Axis::of_words("padding", "what lies between the inputs", {"noise", "zero"}),
      wg_axis(false),
      items_axis(Bwt::most_items),
      algo_axis(Bwt::algorithms),
      path_axis(),
      Axis::of_words("data", "how the input is generated", byte_kinds()),
      offset_axis(),
      Axis::of_counts_or("auto", "in_flight", "the most bytes to work on at once", 0, widest_stride)
          .steering()};
}

template <class Plan>
Implementation describe_transform(Device& device, const Case& subject) {
  const BwtBatch batch(subject);
  const u64 in_flight = subject.fixes("in_flight") ? subject.count("in_flight")
                        : batch.is_inverse         ? ~u64{0}
                                                   : batch.total_bytes();
  const auto plan = std::make_shared<Plan>(
      device, Bwt::Options{batch.n, batch.count, in_flight, shape_request(subject)});
  Implementation result = describe_plan(plan->shape(), plan->scratch_bytes());
  result.work.synchronises = true;
  result.enqueue = [=](const Bindings& run) {
    const Buffer& in = run.buffers.at("in");
    const u64 lead = std::min(batch.lead, in.count);
    plan->enqueue({in.slice(lead, in.count - lead), batch.stride, run.buffers.at("sizes"),
                   run.buffers.at("out"), batch.out_stride, run.buffers.at("primary")},
                  run.buffers.at("scratch"));
  };
  return result;
}

class BwtSuite : public PrimitiveSuite {
 public:
  BwtSuite()
      : PrimitiveSuite("bwt", "the Burrows-Wheeler transform of each buffer in a batch",
                       bwt_axes()) {}

  [[nodiscard]] std::string conflict(const Case& partial) const override {
    if (!partial.has("n") || !partial.has("lead")) return "";
    const BwtBatch batch(partial);
    if (batch.is_inverse) {
      if (batch.stride <= batch.lead + batch.n) return "stride must be at least lead + n + 1";
      return batch.out_stride >= batch.n ? "" : "out_stride must be at least n";
    }
    if (batch.stride < batch.lead + batch.n) return "stride must be at least lead + n";
    return batch.out_stride > batch.n ? "" : "out_stride must be at least n + 1";
  }

  [[nodiscard]] std::vector<BufferSpec> buffers(const Case& subject) const override {
    const BwtBatch batch(subject);
    const u64 offset = subject.count("offset");
    return {{"in", Role::input, ElementType::u8, batch.count * batch.stride, offset},
            {"sizes", Role::input, ElementType::u32, batch.count, offset},
            {"out", Role::output, ElementType::u8, batch.count * batch.out_stride, offset},
            {"primary", batch.is_inverse ? Role::input : Role::output, ElementType::u32,
             batch.count, offset, "", !batch.is_inverse}};
  }

  [[nodiscard]] std::vector<TrialRecipe> trials(const Case& subject, const Layout& layout,
                                                const DataSource& source) const override {
    return (BwtBatch(subject).is_inverse ? inverse_trials : bwt_trials)(subject, layout, source);
  }

  [[nodiscard]] std::string varied_input(const Case& subject) const override {
    return BwtBatch(subject).is_inverse ? "" : "in";
  }

  [[nodiscard]] u64 weight(const Case& subject) const override {
    return BwtBatch(subject).total_bytes();
  }

  [[nodiscard]] std::optional<Case> sized_for_tuning(const Case& subject,
                                                     u64 items) const override {
    const u64 n = std::min(items, subject.count("n"));
    return subject.with("n", std::to_string(n)).with("batch", std::to_string(items / n));
  }

  [[nodiscard]] std::string tuned_as(const Case& subject) const override {
    return name() + (BwtBatch(subject).is_inverse ? "/inverse" : "");
  }

  [[nodiscard]] FileForm file_form() const override {
    return {.type = ElementType::u8,
            .is_raw = true,
            .is_cut = true,
            .axes = {{"batch", "auto"}, {"ragged", "false"}}};
  }

  [[nodiscard]] Case fitted_to_file(Case subject, u64 file_items) const override {
    if (subject.fixes("batch")) return subject;
    const u64 n = subject.count("n");
    return subject.with("batch",
                        std::to_string(n == 0 ? 1 : std::max<u64>(1, ceil_div(file_items, n))));
  }

  [[nodiscard]] Applied applied(const Case& /*subject*/, const HostArrays& outputs) const override {
    if (!outputs.contains("primary")) return {outputs.at("out")};
    std::string remarks;
    for (const u32 index : outputs.at("primary").as<u32>())
      remarks += fmt::format("primary index: {}\n", index);
    return {outputs.at("out"), remarks};
  }

  [[nodiscard]] Case fitted_to_companions(Case subject, const DataSource& source) const override {
    const bool has_primary = source.companions.contains("primary");
    if (has_primary != BwtBatch(subject).is_inverse)
      throw UsageError(
          has_primary ? "--primary needs -a direction=inverse"
                      : "direction=inverse needs --primary N, the index that `apply bwt` printed");
    if (!has_primary) return subject;
    subject.set("batch", std::to_string(source.companions.at("primary").size()));
    static_cast<void>(given_transforms(subject, source));
    return subject;
  }

  /// The last buffer may be short.
  [[nodiscard]] u64 most_applied(const Case& subject, u64 file_items) const override {
    const BwtBatch batch(subject);
    const u64 piece = batch.n + (batch.is_inverse ? 1 : 0);
    const u64 before = batch.count - 1;
    if (batch.count == 0 || batch.shortest < batch.n || before * piece > file_items) return ~u64{0};
    const u64 last = std::min(piece, file_items - before * piece);
    return last == piece ? ~u64{0}
                         : before * batch.out_stride + (batch.is_inverse ? last - 1 : last + 1);
  }

  [[nodiscard]] Implementation prepare(Device& device, const Case& subject) const override {
    return (BwtBatch(subject).is_inverse ? describe_transform<InverseBwt>
                                         : describe_transform<Bwt>)(device, subject);
  }

  [[nodiscard]] Implementation reference(const Case& subject) const override {
    return {[batch = BwtBatch(subject)](const Bindings& run) {
      const auto array = [&](const char* name) { return on_host(run.buffers.at(name)); };
      if (batch.is_inverse)
        return invert_batch(
            batch, {{"in", array("in")}, {"sizes", array("sizes")}, {"primary", array("primary")}},
            array("out"));
      transform_batch(batch, array("in"), array("sizes"), array("out"), array("primary"));
    }};
  }

  [[nodiscard]] Case numbered(Case subject) const override {
    const BwtBatch batch(subject);
    subject.set("batch", std::to_string(batch.count));
    subject.set("stride", std::to_string(batch.stride));
    subject.set("out_stride", std::to_string(batch.out_stride));
    return subject;
  }

  [[nodiscard]] std::string kernel_parameters(const Case& /*subject*/) const override {
    return "typedef u8 T;\n";
  }
};

}  // namespace

const Suite& bwt_suite() {
  static const BwtSuite suite;
  return suite;
}

}  // namespace lockstep
