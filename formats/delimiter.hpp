#pragma once

#include "formats/rows.hpp"

namespace lockstep {

/// The rows of a table, parted by tabs, semicolons, bars, commas or runs of spaces, whichever it
/// uses. Throws a UsageError if two of these would do.
RowReader rows_of(std::string_view text);

}  // namespace lockstep
