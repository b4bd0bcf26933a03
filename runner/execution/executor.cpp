#include "runner/execution/executor.hpp"

#include "reports/findings.hpp"
#include "runner/plan/admission.hpp"
#include "runner/plan/companions.hpp"
#include "runner/plan/input_file.hpp"
#include "suites/kit/values.hpp"
#include "support/hash.hpp"
#include "support/random.hpp"
#include "support/stopwatch.hpp"
#include "support/text.hpp"

namespace lockstep {
namespace {

/// Lockstep's tuning must find a shape that fits, so that is never a reason to skip.
bool is_tuning_fault(const Case& subject, const Unsupported& refusal) {
  const bool is_about_shape = refusal.limit() == "group_size" ||
                              refusal.limit() == "local_memory" || refusal.limit() == "resources";
  return is_about_shape && subject["impl"] == "lockstep" && !subject.fixes("wg") &&
         !subject.fixes("items");
}

void require_room(const Case& subject, const Implementation& implementation,
                  const DeviceInfo& device) {
  auto buffers = find_suite(subject.suite).buffers(subject);
  buffers.insert(buffers.end(), implementation.scratch.begin(), implementation.scratch.end());
  const std::string problem = memory_shortfall(buffers, device);
  if (!problem.empty()) throw Unsupported("memory", problem);
}

}  // namespace

CaseResult blank_result(const Case& subject, const std::string& device) {
  CaseResult result;
  result.id = subject.id();
  result.suite = subject.suite;
  result.device = device;
  result.axes = subject.axes;
  return result;
}

Executor::Executor(Device& device, const Providers& providers, WorkerSetup setup, Listener listener)
    : device_(device),
      providers_(providers),
      setup_(std::move(setup)),
      listener_(std::move(listener)),
      timer_(device),
      screener_(device, timer_, trials_) {}

const Provider& Executor::provider_for(const Case& subject) const {
  for (const auto& provider : providers_) {
    if (provider->info().serves(subject, device_.info())) return *provider;
  }
  throw Error("nothing implements " + subject.id());
}

DataSource Executor::source_for(const Case& subject) {
  if (subject["data"] != "file") return {random_at(setup_.seed, hash_number(subject.suite))};
  if (const std::string form = subject.suite + subject["type"]; form != input_form_) {
    const auto type = subject.has("type") ? std::optional(subject.type()) : std::nullopt;
    input_ = load_input(setup_, find_suite(subject.suite), type).items;
    input_form_ = form;
    std::vector<std::string> already_shown;
    companions_ = load_companions(setup_.companions, {input_}, already_shown);
  }
  return {setup_.seed, input_, companions_};
}

std::string Executor::save_applied(const Case& subject, const HostArrays& outputs,
                                   const std::string& path) const {
  const Suite& suite = find_suite(subject.suite);
  const Applied applied = suite.applied(subject, outputs);
  const u64 count = std::min(applied.items.size(), suite.most_applied(subject, input_.size()));
  save_array(path, applied.items.slice(0, count));
  if (companions_.contains("values"))
    save_array(setup_.companions.values_output,
               with_bits_as(applied.values.slice(0, count), companions_.at("values").type()));
  return applied.remarks;
}

void Executor::attempt(Variant& variant, const std::function<void()>& step) {
  CaseResult& result = variant.result;
  const auto record = [&](Status status, std::string reason) {
    result.status = status;
    result.time.reset();
    result.reason = std::move(reason);
  };
  try {
    listener_.on_step(variant.position);
    step();
  } catch (const Unsupported& refusal) {
    record(Status::skip, refusal.what());
    if (is_tuning_fault(variant.subject, refusal)) record(Status::fail, "tuning: " + result.reason);
  } catch (const BuildError& error) {
    record(Status::fail, "build: " + from_first_error(error.what()));
  } catch (const Finding& finding) {
    record(Status::fail, finding.what());
    if (result.detector() == "crash") result.status = Status::crash;
    if (result.detector() == "timeout") result.status = Status::timeout;
    // A write that reached a band may have reached the heap too.
    const bool wrote_astray =
        result.detector() == "guard" && device_.info().kind != DeviceKind::checker;
    is_fit_ = is_fit_ && !wrote_astray && result.status != Status::crash;
  } catch (const DeviceLost& loss) {
    record(Status::crash, std::string("crash: the device was lost: ") + loss.what());
    is_fit_ = false;
  } catch (const std::exception& error) {
    record(Status::fail, std::string("error: ") + error.what());
    is_fit_ = false;
  }
}

bool Executor::check(const Job& job, Variant& variant, std::optional<GuardedBuffers>& buffers) {
  const Case& subject = variant.subject;
  Stopwatch clock;
  attempt(variant, [&] {
    const Provider& provider = provider_for(subject);
    variant.result.reason = provider.declines(device_, subject);
    if (!variant.result.reason.empty()) {
      variant.result.status = Status::out_of_scope;
      return;
    }
    std::optional<Evidence> evidence;
    if (!job.save_to.empty()) evidence.emplace(device_, job.save_to);
    Implementation implementation = provider.prepare(device_, subject);
    for (const auto& used : implementation.resolved) {
      if (subject.has(used.first)) variant.result.resolved.push_back(used);
    }
    require_room(subject, implementation, device_.info());
    if (job.mode == Job::Mode::screen)
      variant.result.time = screener_.time(subject, implementation, source_for(subject));
    if (job.mode == Job::Mode::build || job.mode == Job::Mode::screen) return;

    clock.restart();
    if (!buffers) buffers.emplace(device_, find_suite(subject.suite).buffers(subject));
    device_.reseed(random_at(setup_.seed, hash_number(variant.result.id)));
    const Workbench bench{device_, trials_,
                          [this, at = variant.position] { listener_.on_step(at); },
                          evidence ? &*evidence : nullptr};
    variant.run.emplace(bench, subject, std::move(implementation), source_for(subject), *buffers,
                        variant.result);
    variant.run->check();
    if (!job.output.empty())
      variant.result.reason = save_applied(subject, variant.run->outputs(), job.output);
  });
  variant.result.notes = device_.take_notes();
  variant.result.seconds = clock.seconds();
  return variant.result.status == Status::pass;
}

void Executor::time(const Job& job, std::list<Variant>& variants) {
  std::vector<Sampled> work;
  for (Variant& variant : variants) {
    CaseRun& run = variant.run.value();
    work.push_back({[&](bool is_last) {
                      return timer_.cold_sample(
                          run.bindings(), [&] { run.ready_for_sample(is_last); },
                          [&] { return run.sample(); });
                    },
                    [&] {
                      timer_.probe_clock();
                      run.check_after_sampling();
                    }});
  }
  sample_interleaved(work, job.sampling, random_at(setup_.seed, hash_number(job.ids[0])));

  // A variant that failed may have spoilt the shared buffers, so the others get another job.
  const bool has_error =
      std::any_of(work.begin(), work.end(), [](const Sampled& one) { return one.error; });
  auto sampled = work.begin();
  for (Variant& variant : variants) {
    const Sampled& own = *sampled++;
    if (has_error && !own.error) continue;
    attempt(variant, [&] {
      if (own.error) std::rethrow_exception(own.error);
      variant.result.time = timer_.summarise(own, variant.run->traffic(), variant.run->work());
      variant.run->share_out_steps();
    });
    listener_.on_result(variant.position, variant.result);
  }
}

void Executor::measure_ceiling(const Job& job) {
  Variant copy{0, {}, blank_result(Case::parse(job.ids[0]), setup_.device_id)};
  attempt(copy,
          [&] { copy.result.metrics["bytes_per_second"] = timer_.copy_ceiling(job.sampling); });
  listener_.on_result(0, copy.result);
}

bool Executor::has_room_after(const std::list<Variant>& held) const {
  double bytes = 0;
  for (const Variant& variant : held) {
    const auto& metrics = variant.result.metrics;
    if (metrics.contains("scratch_bytes")) bytes += metrics.at("scratch_bytes");
  }
  return bytes < static_cast<double>(device_.info().memory_bytes) / 4;
}

void Executor::run(const Job& job) {
  if (job.mode == Job::Mode::ceiling) return measure_ceiling(job);
  if (job.mode != Job::Mode::screen) screener_.forget();
  std::optional<GuardedBuffers> buffers;
  std::list<Variant> passed;
  for (size_t position = 0; position < job.ids.size() && is_fit_ && has_room_after(passed);
       ++position) {
    const Case subject = Case::parse(job.ids[position]);
    Variant& variant =
        passed.emplace_back(Variant{position, subject, blank_result(subject, setup_.device_id)});
    if (check(job, variant, buffers) && job.mode == Job::Mode::time) continue;
    listener_.on_result(position, variant.result);
    const bool has_run = variant.run.has_value();
    passed.pop_back();
    if (job.mode != Job::Mode::time) buffers.reset();
    // Its trial is left in the shared buffers, so those that passed get another job.
    if (job.mode == Job::Mode::time && has_run) return;
  }
  if (!passed.empty() && is_fit_) time(job, passed);
}

}  // namespace lockstep
