#include "reference/select.hpp"

namespace lockstep::reference {

u64 select(const HostArray& in, Scalar threshold, const HostArray& out) {
  return visit_type(in.type(), [&]<class T>(T) {
    const auto kept = out.as<T>();
    u64 count = 0;
    for (const T& item : in.as<T>()) {
      if (!(arithmetic(item) < arithmetic(threshold.as<T>()))) continue;
      if (count < kept.size()) kept[count] = item;
      ++count;
    }
    return count;
  });
}

}  // namespace lockstep::reference
