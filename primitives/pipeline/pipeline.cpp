#include "primitives/pipeline/pipeline.hpp"

#include "primitives/tuning/tuning.hpp"

namespace lockstep {
namespace {

constexpr ElementType word = ElementType::u64;
constexpr ElementType counter = ElementType::u32;
constexpr u64 digest_words = 4;

Pipeline::Options fitted(const Device& device, Pipeline::Options options) {
  require_prepared_size("pipeline", options.most_ids, Queue::most_records);
  options.batch = std::max<u64>(1, std::min(options.batch, options.most_ids));
  const Shape shape = resolve_shape(
      device, {"queue", sizeof(u32), options.most_ids * options.first_size, "pipeline"},
      options.shape, Queue::algorithms,
      [&](const Shape& tried) { return group_scratch_bytes(tried, device.info(), word); });
  options.shape.wg = shape.wg;
  return options;
}

/// By reference, so that the std::function allocates nothing.
template <class Work>
void run_as(const StepRunner& step, const char* name, const Work& work) {
  step(name, std::cref(work));
}

}  // namespace

struct Pipeline::Tables {
  Buffer buffers;
  Buffer transforms;
  Buffer positions;
  Buffer sizes;
  Buffer digests;
  Buffer primary;
  Buffer sums;
  Buffer status;
  Buffer candidates;
  Buffer queue;
  Buffer select;
  Buffer bwt;
};

// A batch is popped as soon as there is one, so the queue never holds two.
Pipeline::Pipeline(Device& device, const Options& options)
    : device_(device),
      options_(fitted(device, options)),
      queue_(device,
             {2 * options_.batch - 1, options.first_size, options.size_mask, options_.shape}),
      bwt_(device, {.largest_buffer = u64{options.first_size} + options.size_mask,
                    .batch = options_.batch,
                    .shape = {.path = shape().path}}),
      select_(device, {.type = word,
                       .most_items = options.most_ids,
                       .shape = {.path = shape().path},
                       .typical_size = options.most_ids}),
      stride_((u64{options.first_size} + options.size_mask) / sizeof(u64) + 1),
      shares_(static_cast<u32>(std::min(ceil_div(16 * device.info().compute_units, options_.batch),
                                        ceil_div(stride_, shape().wg.x)))) {
  const auto program =
      device.build({.parameters = algebra_parameters({word, word}) + shape_parameters(shape()),
                    .files = {"pipeline"},
                    .group_size = shape().wg.x,
                    .is_checked_as_written = true});
  start_records_ = program->kernel("start_records");
  generate_buffers_ = program->kernel("generate_buffers");
  sum_buffers_ = program->kernel("sum_buffers");
  finish_digests_ = program->kernel("finish_digests");
  record_survivors_ = program->kernel("record_survivors");
}

Pipeline::Tables Pipeline::lay_out(ScratchLayout& scratch) const {
  const u64 batch = options_.batch;
  return {.buffers = scratch.take(word, batch * stride_),
          .transforms = scratch.take(word, batch * stride_),
          .positions = scratch.take(counter, batch),
          .sizes = scratch.take(counter, batch),
          .digests = scratch.take(word, batch * digest_words),
          .primary = scratch.take(counter, batch),
          .sums = scratch.take(word, batch * shares_),
          .status = scratch.take(counter, 3),
          .candidates = scratch.take(word, options_.most_ids),
          .queue = scratch.take(ElementType::u8, queue_.storage_bytes()),
          .select = scratch.take(ElementType::u8, select_.scratch_bytes(options_.most_ids)),
          .bwt = scratch.take(ElementType::u8, bwt_.scratch_bytes())};
}

u64 Pipeline::scratch_bytes() const {
  ScratchLayout scratch;
  static_cast<void>(lay_out(scratch));
  return scratch.bytes_to_ask();
}

void Pipeline::advance(u32 count, const Tables& tables, const StepRunner& step) {
  const Extent& wg = shape().wg;
  const u64 groups = u64{count} * shares_;
  run_as(step, "generate", [&] {
    launch_groups(device_, *generate_buffers_, groups, wg,
                  {tables.digests, tables.sizes, tables.buffers}, {stride_, shares_});
  });
  run_as(step, "bwt", [&] {
    const u64 stride = stride_ * sizeof(u64);
    bwt_.enqueue({tables.buffers.as(ElementType::u8), stride, tables.sizes.slice(0, count),
                  tables.transforms.as(ElementType::u8), stride, tables.primary},
                 tables.bwt);
  });
  run_as(step, "digest", [&] {
    launch_groups(device_, *sum_buffers_, groups, wg,
                  {tables.transforms, tables.sizes, tables.sums}, {stride_, shares_});
    launch_groups(device_, *finish_digests_, ceil_div(count, wg.x), wg,
                  {tables.sums, tables.sizes, tables.primary, tables.digests}, {count, shares_});
  });
}

void Pipeline::finish_batch(u32 count, const Call& call, const Tables& tables) {
  run_as(call.step, "queue", [&] {
    queue_.enqueue_pop(tables.queue, count,
                       {tables.positions, tables.digests.as(counter), tables.sizes, tables.status});
  });
  advance(count, tables, call.step);
  run_as(call.step, "select", [&] {
    launch_groups(device_, *record_survivors_, ceil_div(count, shape().wg.x), shape().wg,
                  {call.ids, tables.positions, tables.sizes, tables.digests, call.sizes,
                   call.digests, tables.candidates},
                  {count, call.target});
  });
}

void Pipeline::enqueue(const Call& call, const Buffer& scratch) {
  const u64 n = call.ids.count;
  require_prepared_size("pipeline", n, options_.most_ids);
  require_buffer("ids", call.ids, counter, n);
  require_buffer("sizes", call.sizes, counter, n);
  require_buffer("digests", call.digests, word, n * digest_words);
  ScratchLayout layout(device_, scratch, scratch_bytes());
  const Tables tables = lay_out(layout);
  const Buffer candidates = tables.candidates.slice(0, n);
  run_as(call.step, "select", [&] {
    device_.fill(call.sizes.slice(0, n), 0);
    device_.fill(call.digests.slice(0, n * digest_words), 0);
    device_.fill(candidates, 0xff);
  });
  run_as(call.step, "queue", [&] { queue_.enqueue_clear(tables.queue); });

  u64 waiting = 0;
  for (u64 first = 0; first < n; first += options_.batch) {
    const auto count = static_cast<u32>(std::min(options_.batch, n - first));
    run_as(call.step, "generate", [&] {
      launch_groups(device_, *start_records_, ceil_div(count, shape().wg.x), shape().wg,
                    {call.ids, tables.positions, tables.sizes, tables.digests},
                    {static_cast<u32>(first), count, options_.first_size});
    });
    advance(count, tables, call.step);
    run_as(call.step, "queue", [&] {
      queue_.enqueue_append(tables.queue, tables.positions.slice(0, count),
                            tables.digests.as(counter), call.limit);
      waiting = queue_.read_count(tables.queue);
    });
    if (waiting < options_.batch) continue;
    finish_batch(static_cast<u32>(options_.batch), call, tables);
    waiting -= options_.batch;
  }
  if (waiting >= options_.batch) throw DeviceError("the queue holds more than was appended");
  if (waiting > 0) finish_batch(static_cast<u32>(waiting), call, tables);
  run_as(call.step, "select", [&] {
    select_.enqueue(candidates, call.selected, call.count, tables.select, {{word, ~u64{0}}});
  });
}

}  // namespace lockstep
