"""Arrays and queues that belong to the caller of a kernel: PyTorch's on CUDA, or plain OpenCL."""

import ctypes
import weakref
from ctypes import byref, c_int, c_size_t, c_uint64, c_void_p
from dataclasses import dataclass
from types import SimpleNamespace

import numpy as np
from kernels import View, describe, unwritten


@dataclass
class DeviceArray:
    memory: object
    description: View
    shape: tuple
    dtype: np.dtype
    nbytes: int


class Device:
    """A subclass has `store`, `fetch`, `copy`, `wait` and `use`, and its WinnowDevice as `kind`."""

    def upload(self, array):
        array = np.asarray(array, order="C")
        description = describe(array)
        memory, description.data = self.store(array.reshape(-1).view(np.uint8))
        description.device = self.kind
        return DeviceArray(memory, description, array.shape, array.dtype, array.nbytes)

    def download(self, array):
        return self.fetch(array).view(array.dtype).reshape(array.shape)

    def download_all(self, outputs):
        arrays = {name: x for name, x in vars(outputs).items() if x is not None}
        return SimpleNamespace(**{name: self.download(x) for name, x in arrays.items()})

    def bind(self, kernel, *arguments, **options):
        """Like `Kernel.bind`, with every array on this device, and the call on its queue."""
        kernel.runtime.check(self.use(kernel.runtime.shared))
        arguments = [self.upload(x) if isinstance(x, np.ndarray) else x for x in arguments]
        return kernel.bind(*arguments, allocate=lambda *x: self.upload(unwritten(*x)), **options)

    def finish(self, kernel):
        kernel.runtime.check(kernel.runtime.shared.winnow_context_finish(None))

    def run(self, kernel, *arguments):
        call, outputs = self.bind(kernel, *arguments)
        call()
        self.finish(kernel)
        return self.download_all(outputs)


class Cuda(Device):
    target, kind = "cuda", 1

    def __init__(self):
        import torch  # Only this target needs it.

        self.torch = torch
        self.name = torch.cuda.get_device_name()
        self.wait()  # This makes PyTorch's context current.

    def store(self, data):
        tensor = self.torch.empty(max(len(data), 1), dtype=self.torch.uint8, device="cuda")
        if len(data):
            tensor.copy_(self.torch.from_numpy(data))
        return tensor, tensor.data_ptr()

    def fetch(self, array):
        return array.memory.cpu().numpy()[: array.nbytes]

    def copy(self, source, destination):
        destination.memory.copy_(source.memory)

    def wait(self):
        self.torch.cuda.synchronize()

    def use(self, library):
        stream = c_void_p(self.torch.cuda.current_stream().cuda_stream)
        return library.winnow_context_use_cuda(None, None, stream)

    def capture(self, kernel, call):
        """Gives a graph of a call that has been made once."""
        self.wait()
        graph = self.torch.cuda.CUDAGraph()
        with self.torch.cuda.graph(graph):
            kernel.runtime.check(self.use(kernel.runtime.shared))
            call()
        kernel.runtime.check(self.use(kernel.runtime.shared))
        return graph


class OpenCl(Device):
    target, kind = "opencl", 2
    ANY_DEVICE, DEVICE_NAME, READ_WRITE, BLOCKING = c_uint64(0xFFFFFFFF), 0x102B, c_uint64(1), 1

    def __init__(self):
        self.driver = ctypes.CDLL("libOpenCL.so.1")
        platform, device, name = c_void_p(), c_void_p(), ctypes.create_string_buffer(256)
        self.call("clGetPlatformIDs", 1, byref(platform), None)
        self.call("clGetDeviceIDs", platform, self.ANY_DEVICE, 1, byref(device), None)
        self.call("clGetDeviceInfo", device, self.DEVICE_NAME, c_size_t(len(name)), name, None)
        self.name = name.value.decode()
        self.context = self.create("clCreateContext", None, 1, byref(device), None, None)
        self.queue = self.create("clCreateCommandQueue", self.context, device, c_uint64(0))

    def call(self, name, *arguments):
        if error := self.driver[name](*arguments):
            raise OSError(f"{name} failed with {error}")

    def create(self, name, *arguments):
        function, error = self.driver[name], c_int()
        function.restype = c_void_p
        handle = function(*arguments, byref(error))
        if error.value:
            raise OSError(f"{name} failed with {error.value}")
        return c_void_p(handle)

    def transfer(self, name, buffer, data):
        if len(data):
            span = c_size_t(0), c_size_t(len(data)), c_void_p(data.ctypes.data)
            self.call(name, self.queue, buffer, self.BLOCKING, *span, 0, None, None)

    def store(self, data):
        size = c_size_t(max(len(data), 1))
        buffer = self.create("clCreateBuffer", self.context, self.READ_WRITE, size, None)
        weakref.finalize(buffer, self.call, "clReleaseMemObject", c_void_p(buffer.value))
        self.transfer("clEnqueueWriteBuffer", buffer, data)
        return buffer, buffer.value

    def fetch(self, array):
        data = np.empty(array.nbytes, np.uint8)
        self.transfer("clEnqueueReadBuffer", array.memory, data)
        return data

    def copy(self, source, destination):
        buffers = source.memory, destination.memory
        span = c_size_t(0), c_size_t(0), c_size_t(source.nbytes)
        self.call("clEnqueueCopyBuffer", self.queue, *buffers, *span, 0, None, None)

    def wait(self):
        self.call("clFinish", self.queue)

    def use(self, library):
        return library.winnow_context_use_opencl(None, self.queue)


DEVICES = {device.target: device for device in (Cuda, OpenCl)}
