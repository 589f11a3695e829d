// A list of launches and copies, in the forms that streams and graphs take.
#ifndef WINNOW_RUNTIME_GPU_CUDAWORK_H
#define WINNOW_RUNTIME_GPU_CUDAWORK_H

#include "runtime/gpu/CudaDriver.h"
#include "runtime/gpu/Device.h"

namespace winnow::runtime {

class CudaWork {
public:
  /// These return false when memory runs out.
  [[nodiscard]] bool add(CUfunction function, const Geometry &geometry,
                         std::span<const Argument> values);
  [[nodiscard]] bool add(const Copy &copy);
  void clear();
  void swap(CudaWork &other) noexcept;

  [[nodiscard]] std::size_t size() const { return items.size(); }
  [[nodiscard]] bool isLaunch(std::size_t index) const { return items[index].function != nullptr; }
  /// Valid until the next call.
  CUDA_KERNEL_NODE_PARAMS launchAt(std::size_t index);
  [[nodiscard]] CUDA_MEMCPY3D copyAt(std::size_t index) const;

  /// Whether one of two items writes an array that the other uses.
  [[nodiscard]] bool mustKeepOrder(std::size_t earlier, std::size_t later) const;
  /// Whether this has the same launches and copies as `other`, and needs no order that it does not.
  [[nodiscard]] bool fitsGraphOf(const CudaWork &other) const;
  /// Whether, in two such lists, an item differs in its arguments or its grid.
  [[nodiscard]] bool differsAt(std::size_t index, const CudaWork &other) const;

  /// Queues the items one by one.
  CUresult submit(const CudaDriver &driver, CUstream stream);

private:
  struct Item {
    CUfunction function = nullptr; ///< Null for a copy, whose arguments are its ends.
    Geometry geometry{};
    std::size_t firstArgument = 0;
    std::size_t argumentCount = 0;
    Copy copy{};
  };

  [[nodiscard]] std::span<Argument> argumentsOf(const Item &item) const {
    return {arguments.begin() + item.firstArgument, item.argumentCount};
  }
  CUresult submit(const CudaDriver &driver, CUstream stream, std::size_t index);

  List<Item> items;
  List<Argument> arguments;
  List<void *> pointers; ///< To the arguments of one launch. It has room for any of them.
};

} // namespace winnow::runtime

#endif
