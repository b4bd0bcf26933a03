#include <fmt/format.h>

#include "primitives/scan/scan.hpp"
#include "primitives/segmented_fold/segmented_scan.hpp"
#include "suites/kit/fold_trials.hpp"
#include "suites/kit/parallel_reference.hpp"
#include "suites/kit/segments.hpp"
#include "suites/kit/suite_support.hpp"
#include "suites/kit/sum_check.hpp"

namespace lockstep {
namespace {

Algebra scan_algebra(const Case& subject) {
  return {subject.type(), subject.type("acc"), parse_op(subject["op"]),
          parse_transform(subject["transform"])};
}

reference::ScanRule scan_rule(const Case& subject) {
  return {parse_op(subject["op"]), parse_transform(subject["transform"]),
          parse_scan_mode(subject["mode"])};
}

std::optional<Scalar> init_of(const Bindings& run) {
  const auto found = run.values.find("init");
  return found == run.values.end() ? std::nullopt : std::optional(found->second);
}

std::string natural_accumulator(const std::string& type) {
  if (type == "u8") return "u32";
  return type == "f16" ? "f32" : type;
}

std::vector<Axis> scan_axes() {
  return {
      type_axis({"u32", "i32", "i64", "u64", "f32", "f64", "u8", "f16"}),
      {"acc",
       "the type of carries and outputs; by default the narrowest that suits `type`",
       Axis::Kind::word,
       {"u32", "i32", "i64", "u64", "f32", "f64"}},
      Axis::of_words("op", "the operator", {"add", "min", "max", "xor", "affine"}),
      Axis::of_words("transform", "applied to each item", {"identity", "negate", "square", "abs"}),
      Axis::of_words("mode", "whether an output counts its own item", {"inclusive", "exclusive"}),
      {"init", "the first operand", Axis::Kind::number, {"none"}, "none"},
      Axis::of_words("in_place", "whether the output overwrites the input", {"false", "true"}),
      segment_axis(),
      n_axis(),
      wg_axis(false),
      items_axis(max_items_per_work_item),
      algo_axis(Scan::algorithms),
      path_axis(),
      data_axis(),
      offset_axis(),
      stall_axis()};
}

Implementation prepare_segmented_scan(Device& device, const Case& subject) {
  const u64 n = subject.count("n");
  const auto plan = std::make_shared<SegmentedScan>(
      device, SegmentedScan::Options{scan_algebra(subject), subject.flag("in_place"),
                                     ElementType::u64, n, shape_request(subject)});
  Implementation result =
      describe_plan(plan->shape(), plan->scratch_bytes(n, segment_count(subject)));
  result.layout.addition_depth = plan->addition_depth(n, segment_count(subject));
  result.layout.is_repeatable = plan->is_repeatable();
  result.enqueue = [plan, fault = unread_fault(device), mode = parse_scan_mode(subject["mode"]),
                    stall = static_cast<u32>(subject.count("stall"))](const Bindings& run) {
    const auto& at = run.buffers;
    plan->enqueue_without_waiting(at.at("in"), at.at("out"), at.at("offsets"),
                                  fault->buffer(ElementType::u32), at.at("scratch"),
                                  {mode, init_of(run), stall});
  };
  return result;
}

class ScanSuite : public PrimitiveSuite {
 public:
  ScanSuite()
      : PrimitiveSuite("scan", "a running total under any associative operator", scan_axes()) {}

  [[nodiscard]] Case complete(Case partial) const override {
    if (!partial.has("type")) {
      const std::string usual = partial["op"] == "affine" ? "u64" : "u32";
      partial.set("type", partial.has("acc") ? partial["acc"] : usual);
    }
    if (!partial.has("acc")) partial.set("acc", natural_accumulator(partial["type"]));
    return Suite::complete(std::move(partial));
  }

  [[nodiscard]] std::string conflict(const Case& partial) const override {
    if (auto why = segments_conflict(partial, SegmentedScan::algorithms); !why.empty()) return why;
    if (has_segments(partial) && partial["in_place"] == "true" && partial["algo"] == "single_pass")
      return "segments in place need algo=three_phase";
    if (partial.has("type") && partial.has("acc")) {
      if (!is_scan_pair(partial.type(), partial.type("acc"))) {
        return fmt::format("type={} cannot accumulate in acc={}", partial["type"], partial["acc"]);
      }
      if (partial.flag("in_place") && partial["type"] != partial["acc"]) {
        return "in_place=true needs acc to equal type";
      }
    }
    if (!partial.has("acc")) return "";
    const ElementType acc = partial.type("acc");
    if (partial.has("init") && partial["init"] != "none" &&
        !fit_scalar(acc, parse_number(partial["init"]).value())) {
      return fmt::format("init={} does not fit {}", partial["init"], partial["acc"]);
    }
    if (!partial.has("op")) return "";
    const Transform transform =
        partial.has("transform") ? parse_transform(partial["transform"]) : Transform::identity;
    return operator_conflict(parse_op(partial["op"]), transform, acc);
  }

  [[nodiscard]] std::vector<BufferSpec> buffers(const Case& subject) const override {
    const u64 n = subject.count("n");
    const u64 offset = subject.count("offset");
    return with_offsets({{"in", BufferSpec::Role::input, subject.type(), n, offset},
                         {"out", BufferSpec::Role::output, subject.type("acc"), n, offset,
                          subject.flag("in_place") ? "in" : ""}},
                        subject);
  }

  [[nodiscard]] std::vector<TrialRecipe> trials(const Case& subject, const Layout& layout,
                                                const DataSource& source) const override {
    const Algebra algebra = scan_algebra(subject);
    const reference::ScanRule rule = scan_rule(subject);
    std::optional<Scalar> init;
    if (subject["init"] != "none") init = parse_scalar(algebra.acc, subject["init"]);
    const Fold fold{
        algebra,
        init,
        "",
        tile_edges(subject.count("n"), layout, source.seed),
        [=](const HostArray& in, std::optional<Scalar> first) {
          return expected_scan({rule.op, rule.transform, rule.mode, first}, in, algebra.acc);
        },
        [=](const HostArray& in, const HostArray& out, const Layout& stated) {
          return check_prefix_sums(algebra, rule.mode, init, in, out, stated);
        }};
    if (!has_segments(subject)) return fold_trials(fold, subject, layout, source);
    const auto fold_over = [&](const HostArray& offsets) {
      Fold each = fold;
      each.expected = [=](const HostArray& in, std::optional<Scalar> first) {
        HostArray out(algebra.acc, in.size());
        reference::segmented_scan({rule.op, rule.transform, rule.mode, first}, offsets, in, out);
        return out;
      };
      each.check_sums =
          std::bind_front(check_segment_prefix_sums, algebra, rule.mode, init, offsets);
      return each;
    };
    return segmented_fold_trials(fold_over, subject, layout, source);
  }

  [[nodiscard]] Implementation prepare(Device& device, const Case& subject) const override {
    if (has_segments(subject)) return prepare_segmented_scan(device, subject);
    const u64 n = subject.count("n");
    const auto plan = std::make_shared<Scan>(
        device,
        Scan::Options{scan_algebra(subject), subject.flag("in_place"), n, shape_request(subject)});
    Implementation result = describe_plan(plan->shape(), plan->scratch_bytes(n));
    result.layout.addition_depth = plan->addition_depth(n);
    result.layout.is_repeatable = plan->is_repeatable();
    const ScanMode mode = parse_scan_mode(subject["mode"]);
    const auto stall = static_cast<u32>(subject.count("stall"));
    result.enqueue = [=](const Bindings& run) {
      plan->enqueue(run.buffers.at("in"), run.buffers.at("out"), run.buffers.at("scratch"),
                    {mode, init_of(run), stall});
    };
    return result;
  }

  [[nodiscard]] Implementation reference(const Case& subject) const override {
    const auto enqueue = [rule = scan_rule(subject)](const Bindings& run) {
      const auto array = [&](const char* name) { return on_host(run.buffers.at(name)); };
      const reference::ScanRule own{rule.op, rule.transform, rule.mode, init_of(run)};
      if (run.buffers.contains("offsets"))
        return reference::segmented_scan(own, array("offsets"), array("in"), array("out"));
      reference::scan(own, array("in"), array("out"));
    };
    return {enqueue, {.addition_depth = 1, .is_repeatable = true}};
  }

  [[nodiscard]] Case fitted_to_companions(Case subject, const DataSource& source) const override {
    return fitted_to_offsets(subject, source);
  }

  [[nodiscard]] Case numbered(Case subject) const override { return with_segment_count(subject); }

  [[nodiscard]] std::string tuned_as(const Case& subject) const override {
    return name() + (has_segments(subject) ? "/segments" : "");
  }

  [[nodiscard]] std::string kernel_parameters(const Case& subject) const override {
    return algebra_parameters(scan_algebra(subject)) +
           fmt::format("#define EXCLUSIVE {:d}\n", subject["mode"] == "exclusive");
  }

  [[nodiscard]] Values kernel_values(const Case& subject, Values given) const override {
    const Algebra algebra = scan_algebra(subject);
    given["empty_result"] =
        given.contains("init") ? given["init"] : empty_result_of(algebra.op, algebra.acc);
    given.try_emplace("init", algebra.identity());
    return given;
  }
};

}  // namespace

const Suite& scan_suite() {
  static const ScanSuite suite;
  return suite;
}

}  // namespace lockstep
