#include "reference/wg_reduce.hpp"

#include "reference/algebra.hpp"

namespace lockstep::reference {

void wg_reduce(Op op, u64 group_size, const HostArray& in, const HostArray& out) {
  visit_type(in.type(), [&]<class T>(T) {
    const auto items = in.as<T>();
    const auto results = out.as<T>();
    const T identity = identity_of(op, in.type()).as<T>();
    for (u64 begin = 0; begin < items.size(); begin += group_size) {
      const u64 end = std::min<u64>(begin + group_size, items.size());
      Fold<T> fold(op, identity);
      for (u64 i = begin; i < end; ++i) fold.add(items[i]);
      for (u64 i = begin; i < end; ++i) results[i] = fold.value();
    }
  });
}

}  // namespace lockstep::reference
