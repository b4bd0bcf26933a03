#include "../primitives/tuning/tuning.hpp"
