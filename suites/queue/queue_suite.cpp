#include <fmt/format.h>

#include "primitives/queue/queue.hpp"
#include "reference/queue.hpp"
#include "suites/kit/suite_support.hpp"
#include "suites/queue/queue_trials.hpp"

namespace lockstep {
namespace {

using Role = BufferSpec::Role;
constexpr ElementType word = ElementType::u32;
constexpr u64 most_rounds = 64;

std::vector<Axis> queue_axes() {
  return {
      Axis::of_counts("n", "records offered, over all the rounds", 1 << 20, 0, Queue::most_records),
      Axis::of_counts_or("auto", "capacity", "records that the queue holds; by default n / 4 + 1",
                         0, Queue::most_records),
      Axis::of_counts("rounds", "each is an append and a pop", 8, 1, most_rounds),
      {"keep", "the share of derived sizes that is below the limit", Axis::Kind::number, {}, "0.5"},
      wg_axis(false),
      algo_axis(Queue::algorithms),
      path_axis(),
      data_axis(),
      offset_axis()};
}

void run_queue_model(u64 capacity, const Bindings& run) {
  const auto words = [&](const char* name) { return on_host(run.buffers.at(name)).as<u32>(); };
  const auto digest_in = [](std::span<u32> digests, u64 record) {
    return digests.subspan(record * Queue::digest_words, Queue::digest_words);
  };
  reference::Queue queue{capacity};
  auto status = words("status").begin();
  for (size_t number = 0; const auto round = queue_round(run.values, number); ++number) {
    std::vector<reference::Record> offered(round->append);
    for (u64 index = 0; index < offered.size(); ++index) {
      offered[index].id = words("ids")[round->first + index];
      std::ranges::copy(digest_in(words("in"), round->first + index),
                        offered[index].digest.begin());
    }
    queue.append(offered, run.values.at("limit").bits);
    const auto taken = queue.pop(round->pop);
    for (u64 index = 0; index < taken.size(); ++index) {
      words("out")[round->at + index] = taken[index].id;
      words("out_sizes")[round->at + index] = queue.derived_size(taken[index]);
      std::ranges::copy(taken[index].digest,
                        digest_in(words("out_digests"), round->at + index).begin());
    }
    for (const u64 count : {taken.size(), queue.records.size(), queue.dropped})
      *status++ = static_cast<u32>(count);
  }
}

void run_plan(Queue& queue, const Bindings& run) {
  const Buffer& storage = run.buffers.at("scratch");
  const auto from = [&](const char* name, u64 first) {
    const Buffer& buffer = run.buffers.at(name);
    return buffer.slice(first, buffer.count - first);
  };
  queue.enqueue_clear(storage);
  for (size_t number = 0; const auto round = queue_round(run.values, number); ++number) {
    queue.enqueue_append(storage, run.buffers.at("ids").slice(round->first, round->append),
                         from("in", round->first * Queue::digest_words),
                         run.values.at("limit").bits);
    queue.enqueue_pop(storage, round->pop,
                      {from("out", round->at), from("out_digests", round->at * Queue::digest_words),
                       from("out_sizes", round->at), from("status", 3 * number)});
  }
}

class QueueSuite : public PrimitiveSuite {
 public:
  QueueSuite()
      : PrimitiveSuite("queue", "appends to and pops from a bounded queue on the device",
                       queue_axes()) {}

  [[nodiscard]] AxisValues fullest_counters() const override { return {{"keep", "1"}}; }

  [[nodiscard]] std::string conflict(const Case& partial) const override {
    return share_conflict(partial, "keep");
  }

  [[nodiscard]] std::vector<BufferSpec> buffers(const Case& subject) const override {
    const u64 n = subject.count("n");
    const u64 offset = subject.count("offset");
    // A pop may ask for one record more than there ever was.
    return {{"in", Role::input, word, n * Queue::digest_words, offset},
            {"ids", Role::input, word, n, offset},
            {"out", Role::output, word, n + 1, offset},
            {"out_digests", Role::output, word, (n + 1) * Queue::digest_words, offset},
            {"out_sizes", Role::output, word, n + 1, offset},
            {"status", Role::output, word, 3 * subject.count("rounds"), offset}};
  }

  [[nodiscard]] std::vector<TrialRecipe> trials(const Case& subject, const Layout& /*layout*/,
                                                const DataSource& source) const override {
    return queue_trials(subject, source);
  }

  /// A queue is tuned by its capacity, and one record is the size of nine items.
  [[nodiscard]] std::optional<Case> sized_for_tuning(const Case& subject,
                                                     u64 items) const override {
    if (items > 1 << 23) return std::nullopt;
    return subject.with("n", std::to_string(items)).with("capacity", std::to_string(items));
  }

  [[nodiscard]] FileForm file_form() const override {
    return {.type = word, .items_each = Queue::digest_words};
  }

  /// Nothing is dropped from a file unless a capacity is given.
  [[nodiscard]] Case fitted_to_file(Case subject, u64 /*file_items*/) const override {
    return subject.fixes("capacity") ? subject : subject.with("capacity", subject["n"]);
  }

  [[nodiscard]] Applied applied(const Case& /*subject*/, const HostArrays& outputs) const override {
    const auto status = outputs.at("status").as<u32>();
    u64 popped = 0;
    for (size_t round = 0; round < status.size(); round += 3) popped += status[round];
    const HostArray ids = outputs.at("out").slice(0, popped);
    std::ranges::sort(ids.as<u32>());
    return {ids, fmt::format("popped: {}\ndropped: {}\n", popped, status.back())};
  }

  [[nodiscard]] Implementation prepare(Device& device, const Case& subject) const override {
    const auto plan = std::make_shared<Queue>(
        device,
        Queue::Options{.capacity = queue_capacity(subject), .shape = shape_request(subject)});
    Implementation result = describe_plan(plan->shape(), plan->storage_bytes());
    result.enqueue = [plan](const Bindings& run) { run_plan(*plan, run); };
    return result;
  }

  [[nodiscard]] Implementation reference(const Case& subject) const override {
    return {std::bind_front(run_queue_model, queue_capacity(subject))};
  }

  [[nodiscard]] Case numbered(Case subject) const override {
    return subject.with("capacity", std::to_string(queue_capacity(subject)));
  }

  [[nodiscard]] std::string kernel_parameters(const Case& /*subject*/) const override {
    const reference::Queue sizing;
    return fmt::format("#define SIZE_BASE {}u\n#define SIZE_MASK {}u\n", sizing.base, sizing.mask);
  }

  [[nodiscard]] Values kernel_values(const Case& subject, Values given) const override {
    return given.empty() ? queue_values(std::vector<QueueRound>(subject.count("rounds")), 0)
                         : given;
  }
};

}  // namespace

const Suite& queue_suite() {
  static const QueueSuite suite;
  return suite;
}

}  // namespace lockstep
