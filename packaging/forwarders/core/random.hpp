#include "../support/random.hpp"
