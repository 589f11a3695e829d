// `winnow_from_dlpack` as symbols, for the Python package to call on what a capsule holds.
#include "winnow/dlpack.h"

extern "C" {

WinnowArray winnow_view_dltensor(const DLManagedTensor *managed) {
  return winnow_from_dlpack(&managed->dl_tensor);
}

WinnowArray winnow_view_dltensor_versioned(const DLManagedTensorVersioned *managed) {
  return winnow_from_dlpack(&managed->dl_tensor);
}
}
