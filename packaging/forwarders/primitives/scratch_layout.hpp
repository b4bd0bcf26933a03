#include "../primitives/detail/scratch_layout.hpp"
