#include "../primitives/detail/kernel_parameters.hpp"
