#include "../support/embedded.hpp"
