#include "../support/stopwatch.hpp"
