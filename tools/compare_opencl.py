"""Run seeded random OpenCL C kernels through spvasm and Vulkan, and through an OpenCL driver such as PoCL.

    python tools/compare_opencl.py [--driver NAME] [--kind KIND] [--seed FIRST] [--count N] [--keep DIR]

Needs `pip install pyopencl` and an OpenCL driver (Debian: pocl-opencl-icd). A kernel whose results differ is
saved, and the exit status is 1. The fault may lie in either compiler or in the Vulkan driver.
"""

import argparse
import multiprocessing
import sys
from concurrent.futures.process import BrokenProcessPool, ProcessPoolExecutor
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

import vkrunner
from tools import random_opencl_loops
from tools.random_opencl import BYTES, ITEMS, Generator
from vkrunner.data.values import Array

BLOCK = 8


@cache
def _queue() -> Any:
    import pyopencl

    return pyopencl.CommandQueue(pyopencl.create_some_context(interactive=False))


def _run_opencl(source: str, inputs: Array) -> Array:
    import pyopencl

    queue, flags, result = _queue(), pyopencl.mem_flags.COPY_HOST_PTR, np.zeros_like(inputs)
    buffers = [pyopencl.Buffer(queue.context, flags, hostbuf=array) for array in (result, inputs)]
    # Unoptimized, because the kernels view memory under several types.
    program = pyopencl.Program(queue.context, source).build("-w -cl-std=CL1.2 -cl-opt-disable")
    program.run(queue, (ITEMS,), (BLOCK,), *buffers)
    pyopencl.enqueue_copy(queue, result, buffers[0])
    return result


@cache
def _oracle() -> ProcessPoolExecutor:
    return ProcessPoolExecutor(1, multiprocessing.get_context("spawn"))


def by_opencl(source: str, inputs: Array) -> Array | None:
    """None if the OpenCL compiler crashed, as PoCL's does on a few kernels."""
    try:
        return _oracle().submit(_run_opencl, source, inputs).result()
    except BrokenProcessPool:
        _oracle.cache_clear()
        return None


def disagreement(device: vkrunner.Device, source: str, seed: int) -> str | None:
    """Empty if the results agree, None if there is nothing to compare with."""
    generator = np.random.default_rng(seed)
    inputs = generator.integers(0, 256, (ITEMS, BYTES), np.uint8)
    inputs[::2] = generator.choice(np.array([0, 0, 1, 127, 128, 255, 255], np.uint8), (ITEMS // 2, BYTES))
    expected = by_opencl(source, inputs)
    if expected is None:
        return None
    try:
        got = device.dispatch(
            opencl=source, args=[np.zeros_like(inputs), inputs], groups=ITEMS // BLOCK, block=BLOCK
        )[0]
    except vkrunner.Error as error:
        return str(error)
    for item, offset in np.argwhere(got != expected)[:1]:
        return f"item {item}, byte {offset} is {got[item, offset]:#x}, not {expected[item, offset]:#x}"
    return ""


def has_64_bits(device: vkrunner.Device) -> bool:
    try:
        device.dispatch(
            opencl="kernel void k(global long* x) { *x *= 0.5 + (double)*x; }", args=[np.ones(1, np.int64)]
        )
    except vkrunner.NotSupported:
        return False
    return True


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--driver", default="lavapipe")
    parser.add_argument("--kind", choices=("types", "loops"), default="types", help="what the kernels stress")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--count", type=int, default=100)
    parser.add_argument(
        "--keep", type=Path, default=Path("build/compare-opencl"), help="default: build/compare-opencl"
    )
    args = parser.parse_args()
    agreed = failures = 0
    with vkrunner.Device(args.driver, jobs=1) as device:
        wide = has_64_bits(device)
        for seed in range(args.seed, args.seed + args.count):
            generator = Generator(seed, wide) if args.kind == "types" else random_opencl_loops.Generator(seed)
            source = generator.program()
            problem = disagreement(device, source, seed)
            agreed += problem == ""
            if problem:
                failures += 1
                args.keep.mkdir(parents=True, exist_ok=True)
                (args.keep / f"{seed}.cl").write_text(source)
                print(f"{args.keep / f'{seed}.cl'}: {problem}", flush=True)
    crashed = args.count - agreed - failures
    print(f"{agreed} kernels agree, {failures} differ, {crashed} crashed the OpenCL compiler")
    return int(failures > 0 or not agreed)


if __name__ == "__main__":
    sys.exit(main())
