// Keeps programs that include it from here working.
#pragma once

#include "core/json_view.hpp"
