#include "../support/json_parser.hpp"
