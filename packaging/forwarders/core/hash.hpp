#include "../support/hash.hpp"
