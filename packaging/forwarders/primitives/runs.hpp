#include "../primitives/detail/runs.hpp"
