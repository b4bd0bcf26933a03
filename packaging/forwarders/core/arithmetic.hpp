#include "../support/arithmetic.hpp"
