"""Any array-like, on the host or a GPU, as `_core` takes it; and results in the caller's kind of array."""

import numbers
import sys
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from decimal import Decimal
from typing import Any, NamedTuple, Protocol, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from farfield._arguments import wrong_type
from farfield._core import GpuArray

# DLPack's numbers for devices, and for CUDA's legacy default stream.
_HOST_DEVICES = (1, 3)
_CUDA_DEVICE = 2
_LEGACY_STREAM = 1

_TAKEN_AS_THEY_ARE = {np.dtype(code): np.dtype(code).str[1:] for code in "bhilqBHILQfdFD"}
_RESULT_TYPES = {(False, False): "d", (True, False): "f", (False, True): "D", (True, True): "F"}


class SupportsDLPack(Protocol):
    def __dlpack_device__(self) -> tuple[Any, int]: ...


AnyArray: TypeAlias = ArrayLike | SupportsDLPack

# Charges, dipoles, stresslets and normals.
Given: TypeAlias = tuple[AnyArray | None, AnyArray | None, AnyArray | None, AnyArray | None]


class Home(NamedTuple):
    """The GPU that holds a caller's array, and the way back into the library that made it."""

    gpu: int
    from_dlpack: Callable[[object], Any]


class Array:
    """A caller's array: `data` is the same memory wherever the library can read its elements."""

    __slots__ = ("complex", "data", "home", "shape", "single")

    def __init__(self, name: str, value: Any) -> None:
        self.data: NDArray[Any] | GpuArray
        self.home: Home | None = None
        if hasattr(value, "resolve_neg"):
            # PyTorch keeps a pending sign beside the memory, where DLPack would lose it.
            value = value.detach().resolve_conj().resolve_neg()
        if type(value) is np.ndarray or not _is_on_gpu(name, value):
            self.data = _host_array(name, value)
            typestr = _TAKEN_AS_THEY_ARE[self.data.dtype]
        else:
            # The producer makes the legacy stream wait for its own, and a plan's stream follows that one.
            with _its_gpu_current(value):
                self.data = GpuArray.from_capsule(value.__dlpack__(stream=_LEGACY_STREAM))
            self.home = Home(self.data.gpu, _importer_for(value))
            typestr = self.data.typestr
            if typestr[0] == "?":
                raise TypeError(f"{name} is on a GPU, so it must hold integers, or 32-bit or 64-bit floats")
        self.shape: tuple[int, ...] = self.data.shape
        self.single = typestr in ("f4", "c8")
        self.complex = typestr[0] == "c"


def on_host(name: str, value: Any) -> NDArray[Any]:
    data = Array(name, value).data
    if not isinstance(data, np.ndarray):
        raise TypeError(f"{name} must be on the host")
    return data


def positions(name: str, value: AnyArray) -> Array:
    array = Array(name, value)
    if array.shape == (0,):
        return Array(name, np.empty((0, 3), "f" if array.single else "d"))
    if len(array.shape) != 2 or array.shape[1] != 3:
        advice = "; transpose it" if len(array.shape) == 2 and array.shape[0] == 3 else ""
        raise ValueError(f"{name} has shape {array.shape}, but must be (n, 3){advice}")
    if array.complex:
        raise TypeError(f"{name} is complex, but positions must be real")
    return array


def host_positions(name: str, value: ArrayLike) -> NDArray[np.float64]:
    return np.ascontiguousarray(positions(name, on_host(name, value)).data, float)


class Strengths:
    """What the sources carry. `sets` is `()` or `(sets,)`, and `data` is the whole as `_core` takes it."""

    __slots__ = ("complex", "data", "home", "sets", "single")

    def __init__(self, given: Given, sources: int, vector: bool) -> None:
        charges, dipoles, stresslets, normals = given
        if vector and dipoles is not None:
            raise ValueError(
                "dipoles is given, but a vector kernel takes none; "
                "Stokes and Kelvin take stresslets and normals"
            )
        if (stresslets is None) != (normals is None):
            missing = "normals" if normals is None else "stresslets"
            raise ValueError(f"{missing} is missing; stresslets and normals go together")
        arrays: dict[str, Array] = {}
        for name, value in (("charges", charges), ("dipoles", dipoles), ("stresslets", stresslets)):
            if value is None:
                continue
            shape = (sources, 3) if vector or name != "charges" else (sources,)
            array = in_sets(name, value, shape)
            if arrays and array.shape[: -len(shape)] != self.sets:
                first = next(iter(arrays))
                raise ValueError(
                    f"{name} has shape {array.shape}, but {first} has shape {arrays[first].shape}: "
                    "they must hold the same number of sets"
                )
            self.sets: tuple[int, ...] = array.shape[: -len(shape)]
            arrays[name] = array
        if not arrays:
            raise ValueError(f"charges is missing{'' if vector else '; give charges, dipoles or both'}")
        if normals is not None:
            arrays["normals"] = _normals(normals, sources)
        self.single, self.complex = True, False
        self.home: Home | None = None
        for array in arrays.values():
            self.single &= array.single
            self.complex |= array.complex
            self.home = self.home or array.home
        data = {name: array.data for name, array in arrays.items()}.get
        self.data = (
            data("charges"),
            data("dipoles"),
            self.sets[0] if self.sets else 1,
            data("stresslets"),
            data("normals"),
        )


def _normals(value: AnyArray, sources: int) -> Array:
    array = in_sets("normals", value, (sources, 3))
    if len(array.shape) != 2:
        raise ValueError(f"normals has shape {array.shape}, but the sets share them: it must be {sources, 3}")
    if array.complex:
        raise TypeError("normals is complex, but must be real")
    return array


def empty(shape: tuple[int, ...], single: bool, complex: bool, home: Home | None) -> NDArray[Any] | GpuArray:
    if home is None:
        return np.empty(shape, _RESULT_TYPES[single, complex])
    return GpuArray.empty(shape, single, complex, home.gpu)


def device_for(home: Home | None, device: str) -> str:
    """Left to itself, one call runs where its arrays are."""
    return f"cuda:{home.gpu}" if home and device == "auto" else device


def hand_back(result: NDArray[Any] | GpuArray | None, home: Home | None) -> Any:
    if not (home and isinstance(result, GpuArray)):
        return result
    array = home.from_dlpack(result.export())
    width = getattr(getattr(array, "dtype", None), "itemsize", None)
    if width is not None and width < int(result.typestr[1:]):
        raise TypeError(
            "the results are in double precision, which the inputs' library would round; "
            "make positions and strengths all float32, or in JAX set jax_enable_x64"
        )
    return array


def describe(**arrays: Any) -> str:
    """Such as `potential=float64[1000]`, for those that are not None."""
    return ", ".join(
        f"{name}={array.dtype}{list(array.shape)}"
        if hasattr(array, "dtype")
        else f"{name}={type(array).__name__}"
        for name, array in arrays.items()
        if array is not None
    )


def in_sets(name: str, value: AnyArray, shape: tuple[int, ...], holders: str = "sources") -> Array:
    """An array of this shape, or of several such sets."""
    array = Array(name, value)
    if array.shape == shape or array.shape[1:] == shape:
        return array
    if array.shape == (0,) and shape == (0, 3):
        return Array(name, empty(shape, array.single, array.complex, None))
    advice = "; transpose it" if array.shape == shape[::-1] else ""
    raise ValueError(
        f"{name} has shape {array.shape}, but there are {shape[0]} {holders}: "
        f"it must be {shape}, or (sets, {', '.join(map(str, shape))}){advice}"
    )


def _is_on_gpu(name: str, value: Any) -> bool:
    if isinstance(value, np.ndarray) or not hasattr(value, "__dlpack_device__"):
        return False
    try:
        device = int(value.__dlpack_device__()[0])
    except BufferError:  # It is spread over several devices, and NumPy can gather it.
        return False
    if device != _CUDA_DEVICE and device not in _HOST_DEVICES:
        raise TypeError(
            f"{name} is on DLPack device type {device}; move it to the host or to plain CUDA memory"
        )
    return device == _CUDA_DEVICE


def _its_gpu_current(value: Any) -> AbstractContextManager[Any]:
    """CuPy and PyTorch order an export against the current GPU's stream."""
    device = getattr(value, "device", None)
    if hasattr(value, "resolve_neg"):
        device = sys.modules["torch"].cuda.device(device)
    return device if isinstance(device, AbstractContextManager) else nullcontext()


def _importer_for(value: Any) -> Callable[[object], Any]:
    """JAX names its namespace. CuPy's and PyTorch's is the package of the type or of one of its bases."""
    if hasattr(value, "__array_namespace__"):
        libraries = [value.__array_namespace__()]
    else:
        libraries = [
            sys.modules.get(base.__module__.partition(".")[0]) for base in reversed(type(value).__mro__)
        ]
    importers = (library.from_dlpack for library in libraries if hasattr(library, "from_dlpack"))
    return next(importers, _as_exported)


def _as_exported(exported: object) -> object:
    return exported


def _host_array(name: str, value: Any) -> NDArray[Any]:
    array = value if type(value) is np.ndarray else _to_numpy(name, value)
    if array.dtype not in _TAKEN_AS_THEY_ARE:
        return _with_native_numbers(name, array)
    # DLPack counts strides in elements, which a field of packed records may not allow.
    flags = array.flags
    if flags.aligned and (flags.c_contiguous or not any(step % array.itemsize for step in array.strides)):
        return array
    return array.copy()


def _to_numpy(name: str, value: Any) -> NDArray[Any]:
    if isinstance(value, np.ndarray) and (mask := getattr(value, "mask", np.False_)).any():
        raise ValueError(f"{name}{np.argwhere(mask)[0].tolist()} is masked")
    if hasattr(value, "__dlpack__") and not hasattr(value, "__array__"):
        return np.from_dlpack(value)
    try:
        array = np.asarray(value)
    except ValueError as error:
        raise ValueError(f"{name} is not a rectangular array: {error}") from None
    except TypeError as error:
        raise TypeError(f"{name} cannot be read as numbers: {error}") from None
    if array.ndim == 0 and array.dtype.kind not in "biufc":
        raise wrong_type(name, "an array of numbers", value)
    return array


def _with_native_numbers(name: str, array: NDArray[Any]) -> NDArray[Any]:
    kind = array.dtype.kind
    if kind == "O":
        for index, element in np.ndenumerate(array):
            if not isinstance(element, (numbers.Complex, Decimal)):
                raise wrong_type(f"{name}{list(index)}", "a number", element)
        kind = (
            "c" if any(isinstance(element, (complex, np.complexfloating)) for element in array.flat) else "f"
        )
    elif kind not in "biufc":
        raise TypeError(f"{name} must hold numbers, not {array.dtype}")
    elif (native := array.dtype.newbyteorder("=")) in _TAKEN_AS_THEY_ARE:
        return array.astype(native)
    try:
        # What overflows becomes infinite, and the library refuses it by its index.
        with np.errstate(over="ignore"):
            return array.astype("D" if kind == "c" else "d")
    except OverflowError as error:
        raise ValueError(f"{name} holds a number beyond double precision: {error}") from None
