// The axes that suites share, and their translation to and from launch plans.
#pragma once

#include <span>

#include "primitives/shape.hpp"
#include "suites/suite_jobs.hpp"

namespace lockstep {

Axis n_axis();
Axis type_axis(std::vector<std::string> types);
Axis data_axis();
Axis offset_axis();
Axis wg_axis(bool takes_shapes);
Axis items_axis(u64 most);
Axis algo_axis(std::span<const std::string_view> algorithms);
Axis path_axis();
Axis stall_axis();

/// Why the axis is not a share from 0 to 1, or an empty string.
std::string share_conflict(const Case& partial, const std::string& axis);
double share_of(const Case& subject, const std::string& axis);

/// "in" and "out", each `n` items of the case's type.
std::vector<BufferSpec> in_and_out(const Case& subject);
/// As much of "out" as "count" says was filled.
Applied selection_of(const HostArrays& outputs);

ShapeRequest shape_request(const Case& subject);
/// An implementation with its shape and scratch filled in from a plan's.
Implementation describe_plan(const Shape& shape, u64 scratch_bytes);

/// A buffer of the `cpu` device, which is host memory.
HostArray on_host(const Buffer& buffer);

}  // namespace lockstep
