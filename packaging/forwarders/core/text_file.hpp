#include "../support/text_file.hpp"
