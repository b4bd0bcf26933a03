#include "runner/results/journal.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <fstream>

#include "core/errors.hpp"
#include "reports/formats/json_reader.hpp"
#include "reports/formats/json_writer.hpp"
#include "support/hash.hpp"
#include "support/text.hpp"

// After its header, each line is: checksum, slot, status and the result as JSON, parted by tabs.

namespace lockstep {
namespace {

constexpr size_t checksum_bytes = 17;

std::string checksum_of(std::string_view text) {
  return fmt::format("{:016x}\t", hash_number(text));
}

}  // namespace

Journal::Journal(const OutputFolder& folder, const std::string& fingerprint, size_t slots,
                 bool resume)
    : path_(folder.path() / "journal"), file_(folder.journal()), places_(slots) {
  const std::string header = "lockstep journal " + fingerprint;
  has_resumed_ = resume && load(header);
  if (ftruncate(file_.get(), static_cast<off_t>(size_)) != 0) {
    throw Error(fmt::format("cannot write {}: {}", path_.string(), system_message()));
  }
  if (has_resumed_) return;
  file_.write_all(header + "\n", path_);
  size_ = header.size() + 1;
}

bool Journal::load(const std::string& header) {
  std::ifstream lines(path_);
  std::string line;
  if (!std::getline(lines, line) || lines.eof()) return false;
  if (line != header) {
    throw UsageError(
        fmt::format("--resume: the sweep in {} had other cases, devices, kernels or options, or "
                    "another build of "
                    "Lockstep; repeat its command, or leave out --resume to start again",
                    path_.parent_path().string()));
  }
  size_ = line.size() + 1;
  for (; std::getline(lines, line) && !lines.eof(); size_ += line.size() + 1) {
    if (line.size() < checksum_bytes ||
        !line.starts_with(checksum_of(line.substr(checksum_bytes)))) {
      continue;
    }
    const size_t json_start = line.find('{');
    const auto fields = split(std::string_view(line).substr(0, json_start), '\t');
    places_.at(std::stoul(fields.at(1))) = {size_ + json_start,
                                            static_cast<std::uint32_t>(line.size() - json_start),
                                            parse_status(fields.at(2))};
  }
  return true;
}

void Journal::record(size_t slot, const CaseResult& result) {
  const std::string json = to_json(result);
  const std::string body = fmt::format("{}\t{}\t{}", slot, name_of(result.status), json);
  file_.write_all(checksum_of(body) + body + "\n", path_);
  size_ += checksum_bytes + body.size() + 1;
  places_[slot] = {size_ - json.size() - 1, static_cast<std::uint32_t>(json.size()), result.status};
}

CaseResult Journal::read(size_t slot) const {
  const Place& place = places_[slot];
  std::string json(place.bytes, '\0');
  if (pread(file_.get(), json.data(), json.size(), static_cast<off_t>(place.offset)) < 0) {
    throw Error(fmt::format("cannot read {}: {}", path_.string(), system_message()));
  }
  return parse_case(JsonView::parse(json, path_.filename()));
}

}  // namespace lockstep
