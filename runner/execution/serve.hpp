#pragma once

namespace lockstep {

/// A worker's whole life: answers the parent on `worker_socket` until that closes.
[[noreturn]] void serve();

}  // namespace lockstep
