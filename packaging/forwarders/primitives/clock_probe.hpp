#include "../primitives/detail/clock_probe.hpp"
