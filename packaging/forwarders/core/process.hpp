#include "../support/process.hpp"
