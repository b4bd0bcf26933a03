#include "runner/plan/input_file.hpp"

#include <fmt/format.h>

#include "support/text.hpp"

namespace lockstep {
namespace {

void require_sizes_within(const Suite& suite, const std::vector<std::string>& sizes, u64 items) {
  const FileForm form = job_of<ReadsFiles>(suite).file_form();
  if (form.is_cut) return;
  const Axis within_file = Axis::of_counts("n", "", 0, 0, items / form.items_each);
  for (const auto& size : sizes) static_cast<void>(within_file.parse(size));
}

void refuse_if_beyond_limit(InputFile& input, const Suite& suite, u64 count) {
  const u64 limit = suite.find_axis("n")->highest;
  if (count <= limit) return;
  const bool is_cut = job_of<ReadsFiles>(suite).file_form().is_cut;
  throw UsageError(fmt::format("{} holds {} {}, and the limit of {} is {}{}", input.name(), count,
                               is_cut ? "bytes" : "items", suite.name(), limit,
                               is_cut ? " a buffer; `run -a n=` cuts a file into buffers" : ""));
}

LoadedArray load_typed(InputFile& input, PlanRequest& request) {
  const Suite& first = *request.sweeps.front().suite;
  const auto types = request.values_asked("type");
  LoadedArray file;
  for (const auto& type : types) file = input.load(first, parse_element_type(type));
  if (!types.empty()) return file;
  file = input.load(first, std::nullopt);
  if (job_of<ReadsFiles>(first).file_form().type) return file;
  const std::string type = name_of(file.items.type());
  const auto takes_type = [&](const Sweep& sweep) {
    return contains(sweep.suite->find_axis("type")->words, type);
  };
  if (std::none_of(request.sweeps.begin(), request.sweeps.end(), takes_type)) {
    throw UsageError(fmt::format("{} holds {}, which {} does not take; convert with -a type=: {}",
                                 input.name(), type, first.name(),
                                 first.find_axis("type")->describe_values()));
  }
  request.axes.push_back({"type", {type}});
  return file;
}

/// A suite with a form of its own reads the file differently from any other.
void keep_one_form(std::vector<Sweep>& sweeps, std::vector<std::string>& warnings) {
  const auto has_form = [](const Sweep& sweep) {
    return job_of<ReadsFiles>(*sweep.suite).file_form().type.has_value();
  };
  const Suite* alone =
      std::all_of(sweeps.begin(), sweeps.end(), has_form) ? sweeps[0].suite : nullptr;
  std::erase_if(sweeps, [&](const Sweep& sweep) {
    if (!has_form(sweep) || sweep.suite == alone) return false;
    const std::string warning =
        sweep.suite->name() + " is left out: it reads --input only when run alone";
    if (!contains(warnings, warning)) warnings.push_back(warning);
    return true;
  });
}

}  // namespace

const LoadedArray& InputFile::load(const Case& subject) {
  return load(find_suite(subject.suite),
              subject.has("type") ? std::optional(subject.type()) : std::nullopt);
}

const LoadedArray& InputFile::load(const Suite& suite, std::optional<ElementType> type) {
  const FileForm form = job_of<ReadsFiles>(suite).file_form();
  if (!file_ || file_->is_forced_raw() != form.is_raw) {
    file_.emplace(name_, form.is_raw);
    loaded_.clear();
  }
  if (form.type) type = form.type;
  if (!loaded_.contains(type)) {
    const LoadedArray items = file_->load({column_}, type);
    loaded_[type] = loaded_[items.items.type()] = items;
  }
  const LoadedArray& file = loaded_.at(type);
  std::string fault = form.fault ? form.fault(file.items) : "";
  if (file.items.size() % form.items_each != 0) {
    fault = fmt::format("{} items are not whole records of {}", file.items.size(), form.items_each);
  }
  if (!fault.empty()) throw UsageError(name_ + ": " + fault);
  return file;
}

std::vector<std::string> plan_for_input(InputFile& input, PlanRequest& request) {
  std::vector<std::string> warnings;
  if (std::any_of(request.sweeps.begin(), request.sweeps.end(), std::mem_fn(&Sweep::names_file))) {
    for (const Sweep& sweep : request.sweeps) {
      if (!sweep.names_file()) continue;
      request.file_items = input.load(*sweep.suite, std::nullopt).items.size();
      require_sizes_within(*sweep.suite, sweep.sizes, *request.file_items);
    }
    return warnings;
  }
  if (!request.values_asked("data").empty()) throw UsageError("--input takes the place of data=");
  keep_one_form(request.sweeps, warnings);
  const Suite& suite = *request.sweeps.front().suite;
  const FileForm form = job_of<ReadsFiles>(suite).file_form();
  const auto sizes = request.values_asked("n");
  std::error_code unknown_size;
  const u64 file_bytes = fs::file_size(input.name(), unknown_size);
  if (form.is_raw && sizes.empty() && !unknown_size)
    refuse_if_beyond_limit(input, suite, file_bytes);

  const LoadedArray file = load_typed(input, request);
  for (const auto& warning : file.warnings) warnings.push_back(input.name() + ": " + warning);
  request.reads_file = true;
  request.file_items = file.items.size();
  require_sizes_within(suite, sizes, file.items.size());
  if (sizes.empty()) {
    refuse_if_beyond_limit(input, suite, file.items.size() / form.items_each);
    request.axes.push_back({"n", {std::to_string(file.items.size() / form.items_each)}});
  }
  return warnings;
}

}  // namespace lockstep
