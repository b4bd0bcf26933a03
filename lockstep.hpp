// The library: every primitive, and the ways to run them on a queue and memory of your own.
#pragma once

#include "core/backend.hpp"
#include "core/native.hpp"
#include "primitives/block_sort.hpp"
#include "primitives/bucket_partition.hpp"
#include "primitives/bucket_sort.hpp"
#include "primitives/bwt.hpp"
#include "primitives/inverse_bwt.hpp"
#include "primitives/pipeline.hpp"
#include "primitives/queue.hpp"
#include "primitives/reduce.hpp"
#include "primitives/scan.hpp"
#include "primitives/segmented_sort.hpp"
#include "primitives/select.hpp"
#include "primitives/wg_reduce.hpp"
