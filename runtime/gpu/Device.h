// What the runtime asks of a GPU, whichever driver runs it.
#ifndef WINNOW_RUNTIME_GPU_DEVICE_H
#define WINNOW_RUNTIME_GPU_DEVICE_H

#include "runtime/core/Context.h"
#include "runtime/gpu/List.h"

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>

namespace winnow::runtime {

/// Where the caller wants work to go. What is null is left to the device.
struct Queue {
  void *context = nullptr; ///< A CUcontext. An OpenCL queue knows its own.
  void *handle = nullptr;  ///< A CUstream or a cl_command_queue.
};

/// A copy of rows, at least one end of which is on the device. Rows with no gaps count as one.
struct Copy {
  struct End {
    bool operator==(const End &) const = default;

    void *address;
    std::size_t pitch; ///< The bytes from one row to the next.
    bool isOnHost;
  };
  bool operator==(const Copy &) const = default;

  End from;
  End to;
  std::size_t rowBytes;
  std::size_t rowCount;
};

struct Geometry {
  bool operator==(const Geometry &) const = default;

  std::array<int, 3> blocks;
  std::array<int, 3> threads;
  int sharedBytes;
};

/// A scalar or a device address, in the low bytes of `bits`.
struct Argument {
  enum class Use : std::uint8_t { Scalar, Read, Write };
  bool operator==(const Argument &) const = default;

  std::uint64_t bits;
  std::size_t size;
  Use use;
};

/// Work runs in the order in which it is queued. A failure leaves its message in the context.
class Device : public Polymorphic {
public:
  explicit Device(WinnowContext &context) : context(context) {}

  /// The first call opens the device, and later ones may change only the queue.
  virtual WinnowStatus use(Queue queue) = 0;

  virtual WinnowStatus allocate(std::size_t bytes, void *&address) = 0;
  /// Work that is already queued may still use the memory.
  virtual WinnowStatus free(void *address) = 0;
  /// The source may be overwritten at once, unless the caller has pinned it. A copy to the host is
  /// complete after the next `wait`.
  virtual WinnowStatus copy(const Copy &copy) = 0;
  virtual WinnowStatus wait() = 0;

  /// Queues the function `name` of `source`, which is compiled the first time.
  WinnowStatus run(const char *source, const char *name, const Geometry &geometry,
                   std::span<const Argument> arguments);

  /// Work that is queued between these may be held back until the end, and may then run in any
  /// order that its reads and writes allow. Arrays at different addresses must not overlap.
  virtual void beginStep() {}
  virtual WinnowStatus endStep() { return WINNOW_OK; }

protected:
  struct Module {
    const char *source;
    void *handle;
  };
  struct Function {
    const char *source;
    const char *name;
    void *handle;
    int sharedBytes; ///< The most that it has been launched with.
  };

  virtual WinnowStatus compile(Module &module) = 0;
  virtual WinnowStatus find(const Module &module, Function &function) = 0;
  /// Prepares `function` for more shared memory than it has used so far.
  virtual WinnowStatus allowSharedMemory(const Function & /*function*/, int /*bytes*/) {
    return WINNOW_OK;
  }
  virtual WinnowStatus launch(const Function &function, const Geometry &geometry,
                              std::span<const Argument> arguments) = 0;

  template <typename... Pieces>
  WinnowStatus fail(const Pieces &...pieces) {
    return context.fail(WINNOW_DEVICE_FAILED, pieces...);
  }
  template <typename... Pieces>
  WinnowStatus failForMemory(const Pieces &...action) {
    return context.fail(WINNOW_OUT_OF_MEMORY, "the device has too little memory to ", action...);
  }

  WinnowContext &context;
  std::int64_t sharedMemoryLimit = 0; ///< For one block, in bytes.
  List<Module> modules;
  List<Function> functions;

private:
  WinnowStatus load(const char *source, const char *name);
};

} // namespace winnow::runtime

#endif
