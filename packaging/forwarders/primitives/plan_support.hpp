#include "../primitives/detail/plan_support.hpp"
