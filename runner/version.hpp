#pragma once

namespace lockstep {

extern const char* const version;
/// The commit that was built, or "unknown" outside a git checkout.
extern const char* const commit;

}  // namespace lockstep
