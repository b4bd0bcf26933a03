#include "../support/json_view.hpp"
