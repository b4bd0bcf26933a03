#include "../primitives/detail/bucket_stages.hpp"
