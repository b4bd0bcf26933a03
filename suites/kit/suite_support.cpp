#include "suites/kit/suite_support.hpp"

#include "suites/kit/data.hpp"

namespace lockstep {
namespace {

constexpr u64 largest_group = 1 << 16;

}  // namespace

Axis n_axis() { return Axis::of_counts("n", "items", 1 << 20, 0, ~u64{0}); }

Axis type_axis(std::vector<std::string> types) {
  return Axis::of_words("type", "of the input items", std::move(types));
}

Axis data_axis() {
  return Axis::of_words("data", "how the input is generated",
                        {data_kinds.begin(), data_kinds.end()});
}

Axis offset_axis() {
  return Axis::of_counts("offset", "elements by which the buffers are misaligned", 0, 0, 1 << 20);
}

Axis wg_axis(bool takes_shapes) {
  const auto kind = takes_shapes ? Axis::Kind::extent : Axis::Kind::count;
  return {"wg", "work-items in a group", kind, {"auto"}, "auto", 1, largest_group, true};
}

Axis items_axis(u64 most) {
  return {"items", "for each work-item", Axis::Kind::count, {"auto"}, "auto", 1, most, true};
}

Axis algo_axis(std::span<const std::string_view> algorithms) {
  std::vector<std::string> words = {"auto"};
  words.insert(words.end(), algorithms.begin(), algorithms.end());
  return Axis::of_words("algo", "the algorithm", words).steering();
}

Axis path_axis() {
  return Axis::of_words("path", "vendor fast paths, or their portable twins",
                        {"auto", "portable", "native"})
      .steering();
}

Axis stall_axis() {
  return Axis::of_counts("stall", "single_pass: every such group withholds its total; 0 is none", 0,
                         0, 1 << 20)
      .steering();
}

std::string share_conflict(const Case& partial, const std::string& axis) {
  if (!partial.has(axis)) return "";
  const double share = share_of(partial, axis);
  return share >= 0 && share <= 1 ? "" : axis + " is a share, from 0 to 1";
}

double share_of(const Case& subject, const std::string& axis) {
  return static_cast<double>(parse_number(subject[axis]).value_or(-1));
}

std::vector<BufferSpec> in_and_out(const Case& subject) {
  const u64 n = subject.count("n");
  const u64 offset = subject.count("offset");
  return {{"in", BufferSpec::Role::input, subject.type(), n, offset},
          {"out", BufferSpec::Role::output, subject.type(), n, offset}};
}

Applied selection_of(const HostArrays& outputs) {
  const HostArray& out = outputs.at("out");
  const Scalar count = outputs.at("count").at(0);
  const u64 filled = std::min(count.bits, out.size());
  return {out.slice(0, filled), "matches: " + count.text() + "\n",
          outputs.contains("values_out") ? outputs.at("values_out").slice(0, filled) : HostArray()};
}

ShapeRequest shape_request(const Case& subject) {
  ShapeRequest request;
  if (subject.fixes("wg")) request.wg = Extent::parse(subject["wg"]);
  if (subject.fixes("items")) request.items = subject.count("items");
  if (subject.fixes("algo")) request.algo = subject["algo"];
  if (subject.fixes("path")) {
    request.path = subject["path"] == "native" ? Path::native : Path::portable;
  }
  return request;
}

Implementation describe_plan(const Shape& shape, u64 scratch_bytes) {
  // The plan then uses all of its room to align, so a write past its own end is one past the
  // buffer.
  constexpr u64 misalignment = 1;
  return {.enqueue = {},
          .layout = {.wg = shape.wg.total(), .items = shape.items},
          .resolved = {{"wg", shape.wg.text()},
                       {"items", std::to_string(shape.items)},
                       {"algo", shape.algo},
                       {"path", name_of(shape.path)}},
          .scratch = {{"scratch", BufferSpec::Role::scratch, ElementType::u8, scratch_bytes,
                       misalignment}}};
}

HostArray on_host(const Buffer& buffer) {
  return HostArray::borrow(
      buffer.type, static_cast<std::byte*>(buffer.handle) + buffer.byte_offset(), buffer.count);
}

}  // namespace lockstep
