// Keeps programs that include it from here working.
#pragma once

#include "core/text_file.hpp"
