#include "runtime/gpu/CudaWork.h"

#include <algorithm>

namespace winnow::runtime {
namespace {

bool conflict(const Argument &a, const Argument &b) {
  using enum Argument::Use;
  return a.bits == b.bits && a.use != Scalar && b.use != Scalar &&
         (a.use == Write || b.use == Write);
}

} // namespace

bool CudaWork::add(CUfunction function, const Geometry &geometry,
                   std::span<const Argument> values) {
  pointers.clear();
  if (!items.makeRoom() || !arguments.makeRoom(values.size()) || !pointers.makeRoom(values.size()))
    return false;
  items.add({function, geometry, arguments.size(), values.size()});
  for (const Argument &value : values)
    arguments.add(value);
  return true;
}

bool CudaWork::add(const Copy &copy) {
  const auto end = [](void *address, Argument::Use use) {
    return Argument{reinterpret_cast<std::uint64_t>(address), sizeof(address), use};
  };
  const std::array ends{end(copy.from.address, Argument::Use::Read),
                        end(copy.to.address, Argument::Use::Write)};
  if (!add(nullptr, {}, ends))
    return false;
  items[size() - 1].copy = copy;
  return true;
}

void CudaWork::clear() {
  items.clear();
  arguments.clear();
}

void CudaWork::swap(CudaWork &other) noexcept {
  items.swap(other.items);
  arguments.swap(other.arguments);
  pointers.swap(other.pointers);
}

CUDA_KERNEL_NODE_PARAMS CudaWork::launchAt(std::size_t index) {
  const Item &item = items[index];
  pointers.clear();
  for (Argument &argument : argumentsOf(item))
    pointers.add(&argument.bits);

  const auto &[blocks, threads, sharedBytes] = item.geometry;
  CUDA_KERNEL_NODE_PARAMS launch{};
  launch.func = item.function;
  launch.gridDimX = blocks[0];
  launch.gridDimY = blocks[1];
  launch.gridDimZ = blocks[2];
  launch.blockDimX = threads[0];
  launch.blockDimY = threads[1];
  launch.blockDimZ = threads[2];
  launch.sharedMemBytes = sharedBytes;
  launch.kernelParams = pointers.begin();
  return launch;
}

CUDA_MEMCPY3D CudaWork::copyAt(std::size_t index) const {
  const auto &[from, to, rowBytes, rowCount] = items[index].copy;
  // Of each end's two addresses, the driver reads the one that its memory type names.
  CUDA_MEMCPY3D copy{};
  copy.srcMemoryType = from.isOnHost ? CU_MEMORYTYPE_HOST : CU_MEMORYTYPE_DEVICE;
  copy.srcHost = from.address;
  copy.srcDevice = reinterpret_cast<CUdeviceptr>(from.address);
  copy.dstMemoryType = to.isOnHost ? CU_MEMORYTYPE_HOST : CU_MEMORYTYPE_DEVICE;
  copy.dstHost = to.address;
  copy.dstDevice = reinterpret_cast<CUdeviceptr>(to.address);
  copy.WidthInBytes = rowBytes;
  copy.Height = rowCount;
  copy.Depth = 1;
  if (rowCount > 1) { // A pitch has a limit that one long row may pass.
    copy.srcPitch = from.pitch;
    copy.dstPitch = to.pitch;
    copy.srcHeight = copy.dstHeight = rowCount;
  }
  return copy;
}

bool CudaWork::mustKeepOrder(std::size_t earlier, std::size_t later) const {
  const std::span<Argument> first = argumentsOf(items[earlier]);
  return std::ranges::find_first_of(first, argumentsOf(items[later]), conflict) != first.end();
}

bool CudaWork::fitsGraphOf(const CudaWork &other) const {
  if (!std::ranges::equal(items, other.items, {}, &Item::function, &Item::function))
    return false;
  // Only an array that has moved can bring a new conflict.
  for (std::size_t a = 0; a < arguments.size(); ++a) {
    if (arguments[a].use == Argument::Use::Scalar || arguments[a] == other.arguments[a])
      continue;
    for (std::size_t b = 0; b < arguments.size(); ++b)
      if (conflict(arguments[a], arguments[b]) && !conflict(other.arguments[a], other.arguments[b]))
        return false;
  }
  return true;
}

bool CudaWork::differsAt(std::size_t index, const CudaWork &other) const {
  const Item &mine = items[index];
  const Item &theirs = other.items[index];
  return mine.geometry != theirs.geometry || mine.copy != theirs.copy ||
         !std::ranges::equal(argumentsOf(mine), other.argumentsOf(theirs));
}

CUresult CudaWork::submit(const CudaDriver &driver, CUstream stream) {
  for (std::size_t index = 0; index < size(); ++index)
    if (const CUresult error = submit(driver, stream, index))
      return error;
  return CUDA_SUCCESS;
}

CUresult CudaWork::submit(const CudaDriver &driver, CUstream stream, std::size_t index) {
  if (isLaunch(index)) {
    const CUDA_KERNEL_NODE_PARAMS launch = launchAt(index);
    return driver.cuLaunchKernel(launch.func, launch.gridDimX, launch.gridDimY, launch.gridDimZ,
                                 launch.blockDimX, launch.blockDimY, launch.blockDimZ,
                                 launch.sharedMemBytes, stream, launch.kernelParams, nullptr);
  }
  const CUDA_MEMCPY3D copy = copyAt(index);
  if (copy.Height > 1)
    return driver.cuMemcpy3DAsync(&copy, stream);
  return driver.cuMemcpyAsync(copy.dstDevice, copy.srcDevice, copy.WidthInBytes, stream);
}

} // namespace winnow::runtime
