#include "../primitives/detail/look_back.hpp"
