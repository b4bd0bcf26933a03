#include <fmt/format.h>

#include "primitives/block_sort/block_sort.hpp"
#include "primitives/common/key_order.hpp"
#include "suites/kit/comparison.hpp"
#include "suites/kit/sort_check.hpp"
#include "suites/kit/suite_support.hpp"
#include "suites/kit/values.hpp"
#include "support/harness_files.hpp"
#include "support/parallel.hpp"

namespace lockstep {
namespace {

using reference::SortOrder;

constexpr const char* low_byte_first = "(a & 0xff) < (b & 0xff)";

SortOrder order_of(const Case& subject) {
  if (subject["order"] == "low_byte") return SortOrder::low_byte;
  return subject["order"] == "descending" ? SortOrder::descending : SortOrder::ascending;
}

BlockSort::Options options_of(const Case& subject) {
  return {subject.has("type") ? subject.type() : ElementType::u32,
          values_type(subject),
          order_of(subject) == SortOrder::descending,
          order_of(subject) == SortOrder::low_byte ? low_byte_first : "",
          subject.flag("stable"),
          shape_request(subject),
          subject.has("n") ? subject.count("n") : 0};
}

/// The tile is part of this contract, so the case decides it wherever it can.
Layout tile_of(const Case& subject, Layout layout) {
  if (subject.fixes("wg")) layout.wg = subject.count("wg");
  if (subject.fixes("items")) layout.items = subject.count("items");
  return layout;
}

Trial make_trial(const Case& subject, u64 tile, const DataSource& source, const HostArray& keys) {
  const u64 n = keys.size();
  const SortOrder order = order_of(subject);
  Trial trial{{{"in", keys}}, {}, {{"out", HostArray(keys.type(), n)}}, check_bits};
  HostArray values;
  HostArray sorted_values;
  if (const auto type = values_type(subject)) {
    values = trial.inputs["values_in"] = values_for(*type, n, source);
    sorted_values = trial.expected["values_out"] = HostArray(values.type(), n);
  }
  const auto sort_tiles = [&](u64 begin, u64 end) {
    const auto part = [&](const HostArray& all) {
      return all.size() == 0 ? all : all.slice(begin, end - begin);
    };
    reference::block_sort(order, tile, part(keys), part(trial.expected.at("out")), part(values),
                          part(sorted_values));
  };
  for_each_chunk(n, sort_tiles, ceil_div(chunk_items, tile) * tile);
  if (subject.flag("stable")) return trial;
  trial.check = [=](const Trial& self, const HostArrays& outputs, const Layout&) {
    return check_unstable(order, tile, self.expected, outputs);
  };
  return trial;
}

class BlockSortSuite : public PrimitiveSuite {
 public:
  BlockSortSuite()
      : PrimitiveSuite(
            "block_sort", "each group sorts its own tile of wg x items keys",
            {type_axis({"u32", "i32", "f32", "u64", "i64", "f64", "u16", "i16", "f16", "u8", "i8"}),
             values_axis(),
             Axis::of_words("order", "low_byte is a custom comparator, with ties",
                            {"ascending", "descending", "low_byte"}),
             stable_axis(), n_axis(), wg_axis(false), items_axis(BlockSort::most_items),
             algo_axis(BlockSort::algorithms), path_axis(), data_axis(), offset_axis()}) {}

  [[nodiscard]] std::string conflict(const Case& partial) const override {
    return BlockSort::conflict(options_of(partial));
  }

  [[nodiscard]] std::vector<BufferSpec> buffers(const Case& subject) const override {
    return with_values(in_and_out(subject), subject);
  }

  [[nodiscard]] std::vector<TrialRecipe> trials(const Case& subject, const Layout& layout,
                                                const DataSource& source) const override {
    const u64 tile = tile_of(subject, layout).tile();
    return key_trials(subject, layout, source, std::to_string(tile), [=](const HostArray& keys) {
      return make_trial(subject, tile, source, keys);
    });
  }

  [[nodiscard]] Implementation prepare(Device& device, const Case& subject) const override {
    const auto plan = std::make_shared<BlockSort>(device, options_of(subject));
    Implementation result = describe_plan(plan->shape(), 0);
    result.enqueue = [plan](const Bindings& run) {
      const auto& at = run.buffers;
      if (!at.contains("values_in")) return plan->enqueue(at.at("in"), at.at("out"));
      plan->enqueue(at.at("in"), at.at("out"), at.at("values_in"), at.at("values_out"));
    };
    return result;
  }

  [[nodiscard]] Implementation reference(const Case& subject) const override {
    const Layout layout = tile_of(subject, {.wg = untuned_group_size, .items = 8});
    const auto enqueue = [tile = layout.tile(), order = order_of(subject)](const Bindings& run) {
      const auto array = std::bind_front(on_host_if_any, std::cref(run));
      reference::block_sort(order, tile, array("in"), array("out"), array("values_in"),
                            array("values_out"));
    };
    return {enqueue,
            layout,
            {{"wg", std::to_string(layout.wg)}, {"items", std::to_string(layout.items)}}};
  }

  [[nodiscard]] std::string kernel_parameters(const Case& subject) const override {
    return typed_less(subject.type(), order_of(subject) == SortOrder::descending,
                      options_of(subject).comparator) +
           values_parameters(subject);
  }

  [[nodiscard]] bool tile_is_in_contract() const override { return true; }

  [[nodiscard]] std::string starter_placeholders() const override {
    return "#define LESS(a, b) false\n";
  }

  [[nodiscard]] std::string starter(Language language) const override {
    const char* file = language == Language::hip ? "my_block_sort.hip" : "my_block_sort.cl";
    return std::string(harness_file(file).value());
  }

  [[nodiscard]] AxisValues starter_domain() const override {
    return {{"values", "none"}, {"order", "ascending"}};
  }
};

}  // namespace

const Suite& block_sort_suite() {
  static const BlockSortSuite suite;
  return suite;
}

}  // namespace lockstep
