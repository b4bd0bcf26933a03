#include "runner/tuning/search.hpp"

#include <algorithm>
#include <set>

#include "support/random.hpp"

namespace lockstep {
namespace {

constexpr size_t climbers = 2;
constexpr size_t most_finalists = 3;
constexpr double finalist_margin = 1.02;
/// Less than this may be noise, and is not worth a change.
constexpr double least_gain = 1.01;

double time_of(const CaseResult& result) { return result.time.value().median_ns; }

/// Adds each result to `timed`, which stays sorted, or to the search's failures.
void keep_timed(const std::vector<CaseResult>& results, std::vector<CaseResult>& timed,
                SearchResult& search) {
  for (const CaseResult& result : results) {
    if (result.has(Finding::Kind::bad_reference)) throw UsageError(result.findings.front().message);
    if (is_failure(result.status)) search.failures.push_back(result);
    if (result.status == Status::pass && result.time) timed.push_back(result);
  }
  std::ranges::stable_sort(timed, {}, time_of);
}

class Search {
 public:
  Search(Case problem, const Measurer& measurer)
      : problem_(std::move(problem)), measurer_(measurer) {}

  SearchResult run(DeviceKind kind, Coverage coverage) {
    const auto first = measurer_.screen({problem_});
    const CaseResult& current = first.at(0);
    keep_timed(first, ranking_, result_);
    if (current.resolved.empty() || current.status == Status::skip) {
      result_.obstacle = current.reason;
      return result_;
    }
    const ShapeGrid grid(problem_, current.resolved, kind);
    result_.in_grid = grid.all().size();
    std::vector<Case> next = coverage == Coverage::climb ? grid.coarse() : grid.all();
    std::ranges::copy(grid.around(current.resolved), std::inserter(next, next.begin()));
    while (screen_unseen(next)) {
      next.clear();
      for (size_t rank = 0; rank < std::min(climbers, ranking_.size()); ++rank) {
        std::ranges::copy(grid.around(ranking_[rank].resolved), std::back_inserter(next));
      }
    }
    while (!result_.winner && !ranking_.empty()) confirm_fastest();
    if (!result_.winner) result_.obstacle = "no shape passed its checks";
    return result_;
  }

 private:
  bool screen_unseen(std::vector<Case> cases) {
    std::erase_if(cases, [&](const Case& subject) { return !seen_.insert(subject.id()).second; });
    if (cases.empty() || measurer_.is_out_of_time()) return false;
    const auto results = measurer_.screen(cases);
    result_.tried += results.size();
    keep_timed(results, ranking_, result_);
    return true;
  }

  /// Takes the fastest off the ranking. `auto` joins the first of these rounds.
  void confirm_fastest() {
    const double fastest = time_of(ranking_.front());
    std::vector<Case> finalists;
    const auto current = std::ranges::find(ranking_, problem_.id(), &CaseResult::id);
    const bool is_current_best =
        current != ranking_.end() && time_of(*current) <= fastest * least_gain;
    if (current != ranking_.end()) {
      finalists.push_back(problem_);
      ranking_.erase(current);
    }
    while (!is_current_best && finalists.size() < most_finalists && !ranking_.empty() &&
           time_of(ranking_.front()) <= fastest * finalist_margin) {
      finalists.push_back(Case::parse(ranking_.front().id));
      ranking_.erase(ranking_.begin());
    }
    std::vector<CaseResult> passed;
    keep_timed(measurer_.confirm(finalists), passed, result_);
    if (const auto old = std::ranges::find(passed, problem_.id(), &CaseResult::id);
        old != passed.end()) {
      result_.old_ns = time_of(*old);
      current_ = *old;
      passed.erase(old);
    }
    if (!passed.empty() && (!current_ || time_of(passed[0]) * least_gain < result_.old_ns)) {
      result_.winner = passed[0];
    } else if (!passed.empty() || is_current_best || ranking_.empty() ||
               time_of(ranking_.front()) * least_gain >= result_.old_ns) {
      // Otherwise the challengers failed their checks, and the next ones may still be faster.
      result_.winner = current_;
    }
  }

  Case problem_;
  const Measurer& measurer_;
  std::set<std::string> seen_;
  std::vector<CaseResult> ranking_;    ///< screened, the fastest first
  std::optional<CaseResult> current_;  ///< `auto`, once it has passed its checks
  SearchResult result_;
};

}  // namespace

SearchResult choose_shape(std::vector<Case> shapes, const Measurer& measurer) {
  SearchResult search;
  search.in_grid = shapes.size();
  search.obstacle = "no shape passed its checks";
  Random(0).shuffle(shapes);
  const auto screened = measurer.screen(shapes);
  search.tried = screened.size();
  std::vector<CaseResult> ranking;
  keep_timed(screened, ranking, search);
  std::vector<CaseResult> passed;
  for (size_t next = 0; passed.empty() && next < ranking.size();) {
    std::vector<Case> finalists;
    while (finalists.size() < most_finalists && next < ranking.size())
      finalists.push_back(Case::parse(ranking[next++].id));
    keep_timed(measurer.confirm(finalists), passed, search);
  }
  if (!passed.empty()) search.winner = passed.front();
  return search;
}

SearchResult search_shapes(const Case& problem, DeviceKind kind, const Measurer& measurer,
                           Coverage coverage) {
  return Search(problem, measurer).run(kind, coverage);
}

}  // namespace lockstep
