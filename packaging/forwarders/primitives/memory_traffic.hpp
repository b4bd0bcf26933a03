#include "../primitives/detail/memory_traffic.hpp"
