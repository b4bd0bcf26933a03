#include "suites/bwt/inverse_trials.hpp"

#include <fmt/format.h>

#include "primitives/bwt/inverse_bwt.hpp"
#include "reference/bwt.hpp"
#include "suites/kit/comparison.hpp"

namespace lockstep {
namespace {

Verdict check_texts(const BwtBatch& batch, const Trial& trial, const HostArrays& outputs,
                    const Layout& layout) {
  const HostArray& sizes = trial.inputs.at("sizes");
  DifferenceLog log("out");
  for (u64 buffer = 0; buffer < batch.count; ++buffer) {
    const u64 begin = buffer * batch.out_stride;
    const auto text_in = [&](const HostArrays& arrays) {
      return arrays.at("out").slice(begin, sizes.as<u32>()[buffer]);
    };
    if (const auto wrong = compare_bits("out", text_in(trial.expected), text_in(outputs)))
      log.add(begin + wrong->index, fmt::format("{} (buffer {})", wrong->expected, buffer),
              wrong->actual, wrong->count);
  }
  return {log.first() ? log.first() : find_written_gap(batch, sizes, outputs.at("out"), layout)};
}

/// With only the padding filled in.
Trial blank_trial(const Case& subject, const HostArray& sizes) {
  const BwtBatch batch(subject);
  const HostArray out(ElementType::u8, batch.count * batch.out_stride);
  std::ranges::fill(out.as<u8>(), 0);
  return {{{"in", bwt_padding(subject)},
           {"sizes", sizes},
           {"primary", HostArray(ElementType::u32, batch.count)}},
          {},
          {{"out", out}},
          std::bind_front(check_texts, batch)};
}

std::span<u8> transform_in(const BwtBatch& batch, const HostArrays& inputs, u64 buffer) {
  return inputs.at("in").as<u8>().subspan(buffer * batch.stride + batch.lead,
                                          inputs.at("sizes").as<u32>()[buffer] + 1);
}

/// `texts` has its buffers `n` apart.
Trial transforms_of(const Case& subject, const Trial& texts) {
  const BwtBatch batch(subject);
  Trial trial = blank_trial(subject, texts.inputs.at("sizes"));
  trial.traffic = texts.traffic;
  for_each_buffer(batch, [&](u64 buffer) {
    const auto transform = transform_in(batch, trial.inputs, buffer);
    const auto text =
        texts.inputs.at("in").as<u8>().subspan(buffer * batch.n, transform.size() - 1);
    trial.inputs.at("primary").as<u32>()[buffer] = reference::bwt(text, transform);
    std::ranges::copy(text,
                      trial.expected.at("out").as<u8>().subspan(buffer * batch.out_stride).begin());
  });
  return trial;
}

}  // namespace

void invert_batch(const BwtBatch& batch, const HostArrays& inputs, const HostArray& out) {
  DifferenceLog unsound("in");
  for_each_buffer(batch, [&](u64 buffer) {
    const auto transform = transform_in(batch, inputs, buffer);
    const u32 primary = inputs.at("primary").as<u32>()[buffer];
    if (!reference::inverse_bwt(
            transform, primary,
            out.as<u8>().subspan(buffer * batch.out_stride, transform.size() - 1)))
      unsound.add(buffer, "", inverse_fault(buffer, transform.size() - 1, primary), 1);
  });
  if (const auto& first = unsound.first()) throw UsageError(first->actual);
}

Trial given_transforms(const Case& subject, const DataSource& source) {
  const BwtBatch batch(subject);
  const auto file = source.file.value_or(HostArray()).as<u8>();
  const auto primaries = source.companions.at("primary").as<u64>();
  if (file.empty()) throw UsageError("the input is empty, and a transform has at least one byte");
  if (const u64 pieces = ceil_div(file.size(), batch.n + 1); pieces != primaries.size()) {
    throw UsageError(
        fmt::format("{} bytes are {} transforms of n={}, and --primary has {} indices; give the n "
                    "that they were made with",
                    file.size(), pieces, batch.n, primaries.size()));
  }
  Trial trial = blank_trial(subject, HostArray(ElementType::u32, batch.count));
  for (u64 buffer = 0, begin = 0; buffer < batch.count; ++buffer, begin += batch.n + 1) {
    const u64 size = std::min(batch.n, file.size() - begin - 1);
    if (primaries[buffer] > size) throw UsageError(inverse_fault(buffer, size, primaries[buffer]));
    trial.inputs.at("sizes").as<u32>()[buffer] = static_cast<u32>(size);
    trial.inputs.at("primary").as<u32>()[buffer] = static_cast<u32>(primaries[buffer]);
    std::ranges::copy(file.subspan(begin, size + 1),
                      transform_in(batch, trial.inputs, buffer).begin());
  }
  invert_batch(batch, trial.inputs, trial.expected.at("out"));
  return trial;
}

std::vector<TrialRecipe> inverse_trials(const Case& subject, const Layout& layout,
                                        const DataSource& source) {
  if (source.companions.contains("primary"))
    return {{"file data", "", [=] { return given_transforms(subject, source); }}};
  const Case forward = subject.with("direction", "forward")
                           .with("lead", "0")
                           .with("stride", "auto")
                           .with("out_stride", "auto");
  auto recipes = bwt_trials(forward, layout, source);
  for (TrialRecipe& recipe : recipes)
    recipe.make = [subject, make = recipe.make] { return transforms_of(subject, make()); };
  return recipes;
}

}  // namespace lockstep
