"""What the machine code of the hot CUDA kernels holds, in the build that FARFIELD_BUILD names."""

import os
import site
import sys
from pathlib import Path

import pytest

sys.path.append(str(Path(__file__).resolve().parents[2] / "bench"))
from cuda_kernels import hot_kernels

LIBRARY = Path(os.environ.get("FARFIELD_BUILD", "")) / "lib/libfarfield.so"
TOOLS = [
    tool.parent for folder in site.getsitepackages() for tool in Path(folder).glob("nvidia/*/bin/cuobjdump")
]

pytestmark = pytest.mark.skipif(
    not (TOOLS and LIBRARY.exists() and b".nv_fatbin" in LIBRARY.read_bytes()),
    reason="needs cuobjdump and a CUDA build",
)


@pytest.fixture(scope="module", params=["sm_80", "sm_90"])
def kernels(request):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PATH", str(TOOLS[0]), prepend=os.pathsep)
        return {kernel.name: kernel for kernel in hot_kernels(LIBRARY, request.param)}


def test_no_hot_kernel_spills_registers_or_uses_local_memory(kernels):
    assert {name.partition("<")[0] for name in kernels} == {
        "SumPairs",
        "AddProducts",
        "TeamLoop",
        "PointLoop",
    }
    local = [name for name, kernel in kernels.items() if kernel.local_bytes or kernel.count("LDL|STL")]
    # Wave harmonics keep an array of radial factors, within the stack that CUDA gives each thread anyway.
    assert [name for name in local if "WaveHarmonics" not in name or kernels[name].local_bytes > 1024] == []


def test_a_pair_with_its_gradient_takes_at_most_16_instructions(kernels):
    kernel = kernels["SumPairs<Pair<Laplace, 1, false, 1>, float>"]
    assert 14 <= kernel.instructions_for_pair(careful=False) <= 16


def test_translations_run_on_tensor_cores_but_for_the_plain_one(kernels):
    assert kernels["AddProducts<Tf32>"].count("HMMA.*TF32") > 0
    assert kernels["AddProducts<SplitTf32>"].count("HMMA.*TF32") == 3 * kernels["AddProducts<Tf32>"].count(
        "HMMA"
    )
    assert kernels["AddProducts<Fp64>"].count("DMMA") > 0
    assert kernels["AddProducts<PlainFp64>"].count("[HD]MMA") == 0
