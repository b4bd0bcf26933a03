#include "reference/reduce.hpp"

#include "reference/algebra.hpp"

namespace lockstep::reference {

Scalar reduce(Op op, const HostArray& in) {
  const ElementType result = reduce_result_type(op, in.type());
  if (in.size() == 0) return empty_result_of(op, result);
  return visit_types(in.type(), result, [&]<class T, class Acc>(T, Acc) {
    Fold<Acc> fold(op, identity_of(op, result).as<Acc>());
    for (const T item : in.as<T>()) fold.add(convert<Acc>(item));
    return Scalar::of(result, fold.value());
  });
}

}  // namespace lockstep::reference
