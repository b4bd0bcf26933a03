#pragma once

#include "checker/program/module_format.hpp"

namespace lockstep::checker {

/// The function that a module calls for this hook.
void* address_of_hook(Hook hook);

}  // namespace lockstep::checker
