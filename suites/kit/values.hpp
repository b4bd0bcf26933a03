// The values that move with keys or items.
#pragma once

#include "suites/suite.hpp"

namespace lockstep {

Axis values_axis();
Axis stable_axis();
/// Empty for `none`, and while the axis is open.
std::optional<ElementType> values_type(const Case& subject);

/// Adds "values_in" and "values_out" in the likeness of "in" and "out", if the case has values.
std::vector<BufferSpec> with_values(std::vector<BufferSpec> specs, const Case& subject);
/// HAS_VALUES and V for a user's kernel, if the case has values.
std::string values_parameters(const Case& subject);

/// The user's, or else `n` that are distinct, in no order, and have every bit in use.
HostArray values_for(ElementType type, u64 n, const DataSource& source);
/// The same bits in another type, of which a narrower one keeps the lowest.
HostArray with_bits_as(const HostArray& items, ElementType type);

/// A buffer of the `cpu` device, or an empty array if the case has no such buffer.
HostArray on_host_if_any(const Bindings& run, const std::string& name);

}  // namespace lockstep
