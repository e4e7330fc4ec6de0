"""What ptxas says of the hot CUDA kernels."""

import re
import shutil
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
PROPERTIES = r"Function properties for (\S+)\s+(\d+) bytes stack frame, (\d+) bytes spill stores"


@pytest.mark.skipif(not shutil.which("nvcc"), reason="needs nvcc")
@pytest.mark.parametrize("architecture", ["sm_80", "sm_90"])
def test_the_p2p_and_m2l_kernels_spill_no_registers_and_use_no_local_memory(architecture, tmp_path):
    command = ["nvcc", "-std=c++20", "-O3", "-DNDEBUG", "--extended-lambda", "--expt-relaxed-constexpr"]
    command += [f"-arch={architecture}", "-cubin", "-Xptxas=-v", "-DFARFIELD_BACKEND=cuda_gpu"]
    command += ["-I.", "-Ifmm/include", "fmm/engine/engine.cu", "-o", tmp_path / "engine.cubin"]
    report = subprocess.run(command, cwd=ROOT, check=True, capture_output=True, text=True).stderr
    for kernel in ("pair_kernel", "product_kernel"):
        found = [
            (name, stack, spill) for name, stack, spill in re.findall(PROPERTIES, report) if kernel in name
        ]
        assert len(found) >= 2
        assert [name for name, stack, spill in found if (stack, spill) != ("0", "0")] == []
