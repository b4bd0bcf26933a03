// An intrinsic that is not modelled is named.
//
// device: hip:sim64
// groups: 1
// group size: 1
// kind: not_modelled
// says: llvm.amdgcn.s.getreg

__global__ void right(int* a, int* b) { *a = __builtin_amdgcn_workitem_id_x(); }

__global__ void wrong(int* a, int* b) {
  *a = __builtin_amdgcn_s_getreg(4);  // finding
}
