#include "../support/parallel.hpp"
