#include "runner/workers/worker_pool.hpp"

#include <fmt/format.h>
#include <poll.h>

#include "reports/formats/json_reader.hpp"
#include "runner/execution/executor.hpp"
#include "support/interruption.hpp"
#include "support/text.hpp"

namespace lockstep {

void WorkerPool::run(const Job& pattern, std::deque<Batch> batches, size_t most_workers,
                     const Client& client) {
  waiting_ = std::move(batches);
  // Idle workers hold device memory.
  while (workers_.size() > most_workers) workers_.pop_back();
  const auto is_busy = [](const Worker& worker) { return !worker.batch.empty(); };
  while (!waiting_.empty() || std::any_of(workers_.begin(), workers_.end(), is_busy)) {
    throw_if_interrupted();
    hand_out(pattern, most_workers, client);
    std::vector<pollfd> sockets;
    for (const Worker& worker : workers_) sockets.push_back({worker.process.socket(), POLLIN, 0});
    constexpr int idle_milliseconds = 100;
    if (poll(sockets.data(), sockets.size(), idle_milliseconds) < 0) continue;
    auto worker = workers_.begin();
    for (const pollfd& socket : sockets) {
      worker =
          attend(*worker, socket.revents != 0, client) ? std::next(worker) : workers_.erase(worker);
    }
    client.on_idle();
  }
}

CaseResult WorkerPool::run_one(const Job& pattern, const std::string& id) {
  CaseResult answer;
  run(pattern, {{0}}, 1,
      {[&](size_t) { return id; }, [&](size_t, CaseResult result) { answer = std::move(result); }});
  return answer;
}

void WorkerPool::hand_out(const Job& pattern, size_t most_workers, const Client& client) {
  const auto is_idle = [](const Worker& worker) { return worker.batch.empty(); };
  auto idle = static_cast<size_t>(std::count_if(workers_.begin(), workers_.end(), is_idle));
  for (; idle < waiting_.size() && workers_.size() < most_workers; ++idle)
    workers_.emplace_back(setup_);

  for (Worker& worker : workers_) {
    if (!std::exchange(worker.is_ready, true)) worker.process.await_greeting();
    if (!is_idle(worker) || waiting_.empty()) continue;
    worker.batch = std::move(waiting_.front());
    waiting_.pop_front();
    worker.is_answered.assign(worker.batch.size(), false);
    worker.position = 0;
    worker.since_step.restart();
    Job job = pattern;
    for (const size_t number : worker.batch) job.ids.push_back(client.id_of(number));
    worker.process.send(job);
  }
}

bool WorkerPool::attend(Worker& worker, bool has_input, const Client& client) {
  if (!has_input) {
    if (worker.batch.empty() || worker.since_step.seconds() <= timeout_) return true;
    worker.process.reap();
    blame(worker, {Finding::Kind::deadline, fmt::format("no progress in {} s", timeout_)}, client);
    return false;
  }
  LineReader& reader = worker.process.reader();
  if (!reader.fill(worker.process.socket())) {
    const std::string ending = worker.process.reap();
    const bool is_from_outside =
        contains(std::array{"SIGKILL", "SIGTERM", "SIGINT", "SIGHUP", "SIGQUIT"}, ending);
    Finding found{is_from_outside ? Finding::Kind::killed : Finding::Kind::crash,
                  "the worker ended with " + ending};
    if (is_from_outside) found.message += ", sent from outside; --resume tries the case again";
    blame(worker, found, client);
    return false;
  }
  while (const auto line = reader.take_line()) {
    if (!handle(worker, *line, client)) return false;
  }
  return true;
}

bool WorkerPool::handle(Worker& worker, const std::string& line, const Client& client) {
  worker.since_step.restart();
  if (line == "done" || line == "retire") {
    end_batch(worker);
    return line == "done";
  }
  const size_t tab = line.find('\t');
  worker.position = std::stoul(line.substr(tab + 1, 20));
  if (line.starts_with("step")) return true;

  const std::string_view json = std::string_view(line).substr(line.find('\t', tab + 1) + 1);
  CaseResult result = parse_case(JsonView::parse(json, "a worker's result"));
  const std::string output = worker.process.take_output();
  if (is_failure(result.status)) add_output(result, output);
  worker.is_answered.at(worker.position) = true;
  client.on_result(worker.batch[worker.position], std::move(result));
  return true;
}

void WorkerPool::blame(Worker& worker, const Finding& found, const Client& client) {
  // If it died between cases, the next one is blamed, so that no crash goes unreported.
  const size_t count = worker.batch.size();
  for (size_t step = 0; step < count; ++step) {
    const size_t position = (worker.position + step) % count;
    if (worker.is_answered[position]) continue;
    const size_t number = worker.batch[position];
    CaseResult result = blank_result(Case::parse(client.id_of(number)), setup_.device_id);
    conclude(result, {found}, setup_.rules);
    add_output(result, worker.process.take_output());
    worker.is_answered[position] = true;
    client.on_result(number, std::move(result));
    break;
  }
  end_batch(worker);
}

void WorkerPool::end_batch(Worker& worker) {
  Batch unanswered;
  for (size_t position = 0; position < worker.batch.size(); ++position) {
    if (!worker.is_answered[position]) unanswered.push_back(worker.batch[position]);
  }
  if (!unanswered.empty()) waiting_.push_front(std::move(unanswered));
  worker.batch.clear();
}

}  // namespace lockstep
