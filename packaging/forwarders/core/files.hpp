#include "../support/files.hpp"
