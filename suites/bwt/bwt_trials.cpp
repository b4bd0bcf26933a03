#include "suites/bwt/bwt_trials.hpp"

#include <fmt/format.h>

#include <numeric>

#include "reference/bwt.hpp"
#include "suites/kit/byte_data.hpp"
#include "suites/kit/comparison.hpp"
#include "suites/kit/data.hpp"
#include "suites/kit/hard_data.hpp"
#include "support/random.hpp"
#include "support/text.hpp"

namespace lockstep {
namespace {

constexpr u64 cheap_bytes = 1 << 20;

std::span<u8> input_of(const BwtBatch& batch, const HostArray& in, const HostArray& sizes,
                       u64 buffer) {
  return in.as<u8>().subspan(buffer * batch.stride + batch.lead, sizes.as<u32>()[buffer]);
}

/// For an output that comes without its primary index.
bool equals_reference(std::span<const u8> in, std::span<const u8> out) {
  std::vector<u8> expected(out.size());
  reference::bwt(in, expected);
  return std::ranges::equal(expected, out);
}

/// Inverting is exact and linear, so the reference only runs to describe a buffer that is wrong.
Verdict check_batch(const BwtBatch& batch, const Trial& trial, const HostArrays& outputs,
                    const Layout& layout) {
  const HostArray& sizes = trial.inputs.at("sizes");
  const auto primaries = outputs.at("primary").as<u32>();
  const bool has_primary = !contains(layout.omitted_outputs, "primary");
  const auto in_of = [&](u64 buffer) {
    return input_of(batch, trial.inputs.at("in"), sizes, buffer);
  };
  const auto out_of = [&](u64 buffer) {
    return outputs.at("out").slice(buffer * batch.out_stride, sizes.as<u32>()[buffer] + 1);
  };
  DifferenceLog wrong_buffers("out");
  for_each_buffer(batch, [&](u64 buffer) {
    const auto out = out_of(buffer).as<u8>();
    const bool is_right = has_primary ? reference::inverts_to(out, primaries[buffer], in_of(buffer))
                                      : equals_reference(in_of(buffer), out);
    if (!is_right) wrong_buffers.add(buffer, "", "", 1);
  });
  const std::optional<Difference>& wrong = wrong_buffers.first();
  if (!wrong) return {find_written_gap(batch, sizes, outputs.at("out"), layout)};

  const u64 buffer = wrong->index;
  const HostArray expected(ElementType::u8, out_of(buffer).size());
  const u32 primary = reference::bwt(in_of(buffer), expected.as<u8>());
  auto difference = compare_bits("out", expected, out_of(buffer));
  if (!difference) {
    return {Difference{"primary", buffer, std::to_string(primary),
                       std::to_string(primaries[buffer]), wrong->count}};
  }
  difference->index += buffer * batch.out_stride;
  difference->expected += fmt::format(" (buffer {}, the first of {} wrong)", buffer, wrong->count);
  return {difference};
}

/// A file is cut into buffers. Where it has too few bytes for the batch, they are windows of it,
/// evenly spaced.
std::span<const u8> piece_of(const HostArray& file, const BwtBatch& batch, u64 buffer) {
  const u64 length = std::min(batch.n, file.size());
  const bool is_cut = length > 0 && batch.count <= ceil_div(file.size(), length);
  const u64 begin = is_cut ? buffer * length : (file.size() - length) * buffer / batch.count;
  return file.as<u8>().subspan(begin, std::min(length, file.size() - begin));
}

Trial make_trial(const Case& subject, const std::string& kind, const DataSource& source,
                 bool changes_one = false) {
  const BwtBatch batch(subject);
  std::vector<u32> lengths(batch.count);
  for (u64 buffer = 0; buffer < batch.count; ++buffer)
    lengths[buffer] = static_cast<u32>(batch.size_of_buffer(buffer));
  Random(source.seed).shuffle(lengths);
  const HostArray sizes = HostArray::of<u32>(ElementType::u32, lengths);
  const HostArray in = bwt_padding(subject);
  for_each_buffer(batch, [&](u64 buffer) {
    if (kind != "file" || !source.file) {
      return generate_bytes(kind, random_at(source.seed, buffer),
                            input_of(batch, in, sizes, buffer));
    }
    const auto piece = piece_of(*source.file, batch, buffer);
    u32& size = sizes.as<u32>()[buffer];
    size = std::min(size, static_cast<u32>(piece.size()));
    std::ranges::copy(piece.first(size), input_of(batch, in, sizes, buffer).begin());
  });
  if (changes_one && batch.count > 0) {
    const u64 random = random_at(~source.seed, batch.n);
    const auto bytes = input_of(batch, in, sizes, random % batch.count);
    if (!bytes.empty()) bytes[(random >> 32U) % bytes.size()] ^= 1U;
  }

  Trial trial{{{"in", in}, {"sizes", sizes}}, {}, {}, std::bind_front(check_batch, batch)};
  const u64 total = std::accumulate(sizes.as<u32>().begin(), sizes.as<u32>().end(), u64{0});
  trial.traffic = {total, 2 * total + batch.count * (1 + 2 * sizeof(u32))};
  // Only to be saved with a failure.
  if (batch.count * batch.out_stride <= cheap_bytes / 16) {
    trial.expected = {{"out", HostArray(ElementType::u8, batch.count * batch.out_stride)},
                      {"primary", HostArray(ElementType::u32, batch.count)}};
    std::ranges::fill(trial.expected["out"].as<u8>(), 0);
    transform_batch(batch, in, sizes, trial.expected["out"], trial.expected["primary"]);
  }
  return trial;
}

}  // namespace

BwtBatch::BwtBatch(const Case& subject)
    : is_inverse(subject["direction"] == "inverse"),
      n(subject.count("n")),
      count(subject.fixes("batch") ? subject.count("batch") : 1),
      shortest(n),
      lead(subject.count("lead")),
      stride(subject.fixes("stride") ? subject.count("stride") : lead + n + (is_inverse ? 1 : 0)),
      out_stride(subject.fixes("out_stride") ? subject.count("out_stride")
                                             : n + (is_inverse ? 0 : 1)) {
  // So that n=1195828 gives the pipeline's range of derived sizes.
  constexpr u64 derived_range = 0xfffff;
  constexpr u64 first_size = 147253;
  if (subject.flag("ragged")) shortest = std::min(n - std::min(n, derived_range), first_size);
}

u64 BwtBatch::size_of_buffer(u64 index) const {
  return n - (n - shortest) * index / std::max<u64>(1, count - 1);
}

u64 BwtBatch::total_bytes() const {
  return count == 1 ? n : ceil_div(count * (n + shortest), 2) + (n > shortest ? count : 0);
}

HostArray bwt_padding(const Case& subject) {
  const BwtBatch batch(subject);
  const u8 least_padding = subject["padding"] == "zero" ? 0 : 1;
  return tabulate(ElementType::u8, batch.count * batch.stride,
                  [&]<class T>(T, u64 at) { return convert<T>(least_padding * (1 + at % 251)); });
}

void for_each_buffer(const BwtBatch& batch, const std::function<void(u64)>& work) {
  const auto some = [&](u64 begin, u64 end) {
    for (u64 buffer = begin; buffer < end; ++buffer) work(buffer);
  };
  for_each_chunk(batch.count, some, chunk_items / (batch.n + 64) + 1);
}

std::optional<Difference> find_written_gap(const BwtBatch& batch, const HostArray& sizes,
                                           const HostArray& out, const Layout& layout) {
  // Others may keep working data there.
  if (!layout.is_lockstep) return std::nullopt;
  DifferenceLog gaps("out");
  for_each_buffer(batch, [&](u64 buffer) {
    const u64 begin = buffer * batch.out_stride;
    const auto written =
        find_written("out", out, begin + sizes.as<u32>()[buffer] + (batch.is_inverse ? 0 : 1),
                     begin + batch.out_stride, layout);
    if (written) gaps.add(written->index, written->expected, written->actual, written->count);
  });
  return gaps.first();
}

void transform_batch(const BwtBatch& batch, const HostArray& in, const HostArray& sizes,
                     const HostArray& out, const HostArray& primary) {
  for_each_buffer(batch, [&](u64 buffer) {
    const auto bytes = input_of(batch, in, sizes, buffer);
    primary.as<u32>()[buffer] =
        reference::bwt(bytes, out.as<u8>().subspan(buffer * batch.out_stride, bytes.size() + 1));
  });
}

std::vector<TrialRecipe> bwt_trials(const Case& subject, const Layout& layout,
                                    const DataSource& source) {
  const auto recipe = [&](const std::string& kind, const DataSource& from) {
    return TrialRecipe{kind + " data", "", [=] { return make_trial(subject, kind, from); }};
  };
  std::vector recipes = {recipe(subject["data"], source)};
  const BwtBatch batch(subject);
  if (batch.n == 0 || batch.total_bytes() > cheap_bytes) return recipes;
  if (tries_a_changed_item(batch.n, layout)) {
    recipes.push_back({"the same data with one byte changed", "",
                       [=] { return make_trial(subject, subject["data"], source, true); }, true});
  }
  // A sort on a fixed prefix is right on random bytes, and wrong on these.
  for (const char* kind : {"zero_tail", "fibonacci"}) {
    if (subject["data"] != kind) recipes.push_back(recipe(kind, {source.seed + batch.n}));
  }
  return recipes;
}

}  // namespace lockstep
