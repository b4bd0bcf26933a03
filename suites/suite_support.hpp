// The axes that suites share, and their translation to and from launch plans.
#pragma once

#include <span>

#include "primitives/shape.hpp"
#include "suites/suite.hpp"

namespace lockstep {

Axis n_axis();
Axis type_axis(std::vector<std::string> types);
Axis data_axis();
Axis offset_axis();
Axis wg_axis(bool takes_shapes);
Axis items_axis(u64 most);
Axis algo_axis(std::span<const std::string_view> algorithms);
Axis path_axis();

ShapeRequest shape_request(const Case& subject);
/// An implementation with its shape and scratch filled in from a plan's.
Implementation describe_plan(const Shape& shape, u64 scratch_bytes);

/// A buffer of the `cpu` device, which is host memory.
HostArray on_host(const Buffer& buffer);

}  // namespace lockstep
