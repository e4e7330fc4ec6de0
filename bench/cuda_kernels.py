"""What the machine code of a library's hot CUDA kernels holds.

It needs cuobjdump, nvdisasm and c++filt, and no GPU.
"""

import argparse
import itertools
import re
import subprocess
from dataclasses import dataclass
from pathlib import Path

HOT = re.compile(r"task_kernel<((?:SumPairs|AddProducts|TeamLoop|PointLoop)<.*>)>\(")
NOISE = re.compile(r"farfield::cuda_gpu::|Kernel\b|, [\w:]*(?:TranslationWork<\w+>|PairWork)")
INSTRUCTION = re.compile(r"(?m)^\s+/\*([0-9a-f]{4,})\*/\s+(.*?)\s*;")
TARGET = re.compile(r"BRA .*0x([0-9a-f]+)$")


@dataclass
class Kernel:
    name: str
    registers: int
    local_bytes: int
    code: dict[int, str]

    @property
    def warps(self) -> int:
        """That the registers of one multiprocessor hold, of 64. Each of its four parts has 512 for a lane."""
        return 4 * min(512 // (-(-self.registers // 8) * 8), 16)

    def count(self, pattern: str) -> int:
        return sum(re.search(pattern, line) is not None for line in self.code.values())

    def instructions_for_pair(self, careful: bool) -> float:
        """On the way round the pair loop with every row in use, with or without the test for close pairs."""
        roots = [address for address, line in self.code.items() if "MUFU.RSQ " in line]
        loops = [
            (target, end)
            for end, target in self.branches().items()
            if target <= roots[0] and end >= roots[-1]
        ]
        start, end = min(loops, key=lambda loop: loop[1] - loop[0])
        # For each number of pairs and kind of test, the fewest instructions that lead to an address.
        ways: dict[int, dict[tuple[int, bool], int]] = {start: {(0, False): 0}}
        branches = self.branches()
        for address, following in itertools.pairwise(at for at in self.code if start <= at <= end):
            line = self.code[address]
            onwards = [branches[address]] if address < branches.get(address, 0) <= end else []
            onwards += [] if line.startswith("BRA 0x") else [following]
            for to, ((pairs, tests), length) in itertools.product(onwards, ways.get(address, {}).items()):
                key = (pairs + (address in roots), tests or "FMNMX" in line)
                known = ways.setdefault(to, {})
                known[key] = min(known.get(key, length + 1), length + 1)
        pairs = max(pairs for pairs, tests in ways[end] if tests == careful)
        return (ways[end][pairs, careful] + 1) / pairs

    def branches(self) -> dict[int, int]:
        return {
            address: int(found[1], 16)
            for address, line in self.code.items()
            if (found := TARGET.search(line))
        }


def output_of(*command: str | Path) -> str:
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout


def hot_kernels(library: Path, architecture: str) -> list[Kernel]:
    usage = output_of("cuobjdump", "-arch", architecture, "-res-usage", library)
    found = re.findall(r"Function (\S+):\s+REG:(\d+) STACK:(\d+)", usage)
    names = output_of("c++filt", *(symbol for symbol, _, _ in found)).splitlines()
    listing = output_of("cuobjdump", "-arch", architecture, "-sass", library).split("Function : ")[1:]
    code = dict(part.split("\n", 1) for part in listing)
    return [
        Kernel(
            hot[1],
            int(registers),
            int(stack),
            {int(address, 16): line for address, line in INSTRUCTION.findall(code[symbol])},
        )
        for (symbol, registers, stack), name in zip(found, names, strict=True)
        if (hot := HOT.search(NOISE.sub("", name).replace(" >", ">")))
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("library", type=Path)
    parser.add_argument("--architecture", default="sm_90")
    arguments = parser.parse_args()
    print("registers  warps  local  tensor  pair  careful  kernel")
    for kernel in sorted(
        hot_kernels(arguments.library, arguments.architecture), key=lambda kernel: kernel.name
    ):
        listed = re.match(r"SumPairs<Pair<Laplace, [01], false, 1>, float", kernel.name)
        plain, careful = (
            f"{kernel.instructions_for_pair(care):.1f}" if listed else "" for care in (False, True)
        )
        print(
            f"{kernel.registers:9} {kernel.warps:6} {kernel.local_bytes:6} {kernel.count('[HD]MMA'):7}"
            f" {plain:>5} {careful:>8}  {kernel.name}"
        )


if __name__ == "__main__":
    main()
