#include "../support/text.hpp"
