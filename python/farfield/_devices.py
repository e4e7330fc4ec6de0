"""What this build can run on, on this machine."""

from typing import NamedTuple

from farfield import _core


class Device(NamedTuple):
    """A name as `device=` takes it, the model or instruction set, and the memory that a plan may use."""

    name: str
    description: str
    bytes: int


def devices() -> list[str]:
    """`["cpu"]`, or `["cpu", "cuda:0", ...]`.

    >>> devices()[0]
    'cpu'
    """
    return [device.name for device in describe_devices()]


def describe_devices() -> list[Device]:
    """The devices, each with its description and memory."""
    return [Device(*row) for row in _core.describe_devices()]


def why_no_gpu() -> str:
    """Why `devices()` lists no GPU; empty where it lists one."""
    return _core.why_no_gpu()


def instruction_sets() -> list[str]:
    """Those of "avx512", "avx2" and "baseline" that this CPU runs, the fastest first."""
    return _core.instruction_sets()
