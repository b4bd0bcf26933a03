#include "../primitives/tuning/tuning_table.hpp"
