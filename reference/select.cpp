#include "reference/select.hpp"

namespace lockstep::reference {

u64 select(const HostArray& in, Scalar threshold, const HostArray& out, const HostArray& values_in,
           const HostArray& values_out) {
  return visit_type(in.type(), [&]<class T>(T) {
    const auto kept = out.as<T>();
    u64 count = 0;
    const auto items = in.as<T>();
    for (u64 index = 0; index < items.size(); ++index) {
      const T item = items[index];
      if (!(arithmetic(item) < arithmetic(threshold.as<T>()))) continue;
      if (count < kept.size()) kept[count] = item;
      if (count < values_out.size()) values_out.set(count, values_in.at(index));
      ++count;
    }
    return count;
  });
}

}  // namespace lockstep::reference
