// Tables whose columns are set apart by spaces alone.
#pragma once

#include "formats/rows.hpp"

namespace lockstep {

/// `rows` hold words, and `starts` says where each begins in its line. Where the rows differ in
/// their number of words, the words are dealt into the columns that they stand in, which gives
/// blank cells and cells of several words. Throws a UsageError for a row whose blank cell cannot be
/// placed.
void align_rows(std::vector<Row>& rows, const std::vector<std::vector<size_t>>& starts);

}  // namespace lockstep
