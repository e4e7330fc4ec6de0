"""A small array library for the CUDA emulator, which speaks DLPack as CuPy, PyTorch and JAX do.

Like theirs, its copies are queued: the memory holds the values only once a consumer has named its stream.
"""

import ctypes
import os

import numpy as np

LIBRARY = os.environ.get("FARFIELD_EMULATOR")
CUDA, LEGACY_STREAM, COPY_ANY_WAY = 2, 1, 4

capsule_pointer = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)(
    ("PyCapsule_GetPointer", ctypes.pythonapi)
)


class TensorHead(ctypes.Structure):
    _fields_ = [
        ("data", ctypes.c_void_p),
        ("device", ctypes.c_int32),
        ("ordinal", ctypes.c_int32),
        ("rank", ctypes.c_int32),
        ("code", ctypes.c_uint8),
        ("bits", ctypes.c_uint8),
        ("lanes", ctypes.c_uint16),
        ("shape", ctypes.POINTER(ctypes.c_int64)),
        ("strides", ctypes.POINTER(ctypes.c_int64)),
    ]


def head_of(capsule):
    return TensorHead.from_address(capsule_pointer(capsule, b"dltensor"))


def cuda(mangled_name, *arguments):
    assert getattr(ctypes.CDLL(LIBRARY), mangled_name)(*arguments) == 0


def copy(to, source, size):
    pointers = ctypes.c_void_p(to), ctypes.c_void_p(source)
    cuda("_Z10cudaMemcpyPvPKvm14cudaMemcpyKind", *pointers, ctypes.c_size_t(size), COPY_ANY_WAY)


class Array:
    """The GPU's twin of a NumPy array or view, with its strides."""

    def __init__(self, values):
        self.values = values
        self.low, self.high = np.lib.array_utils.byte_bounds(values)
        self.memory = ctypes.c_void_p()
        cuda("_Z10cudaMallocPPvm", ctypes.byref(self.memory), ctypes.c_size_t(max(self.high - self.low, 1)))

    def __dlpack_device__(self):
        return CUDA, 0

    def __dlpack__(self, *, stream=None):
        if stream == LEGACY_STREAM and self.values.size > 0:
            copy(self.memory.value, self.low, self.high - self.low)
        capsule = self.values.__dlpack__()
        head = head_of(capsule)
        head.data, head.device = self.memory.value + head.data - self.low, CUDA
        return capsule

    def conj(self):
        return Array(self.values.conj())

    def __array__(self, *arguments, **keywords):
        raise TypeError("the array is on a GPU")


def from_dlpack(exported):
    assert exported.__dlpack_device__() == (CUDA, 0)
    capsule = exported.__dlpack__(stream=LEGACY_STREAM)
    head = head_of(capsule)
    order = "F" if head.strides and head.strides[0] == 1 else "C"
    values = np.empty(head.shape[: head.rank], {2: "f", 5: "c"}[head.code] + str(head.bits // 8), order)
    if values.size > 0:
        copy(values.ctypes.data, head.data, values.nbytes)
    return Array(values)
