#include "../primitives/detail/key_order.hpp"
