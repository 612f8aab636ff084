"""Measure the time, memory and disk that ten failed checks on one 64 MiB buffer take under --output."""

import argparse
import tempfile
from pathlib import Path

from tools.measuring import VKRUNNER, measure

CASE = """\
shaders:
  main:
    glsl: |
      #version 450
      layout(local_size_x = 256) in;
      layout(binding = 0) buffer Data { uint words[]; };
      void main() { uint n = gl_GlobalInvocationID.y * 65536 + gl_GlobalInvocationID.x; words[n] = n; }
buffers:
  data: {type: u32, count: 16 << 20}
steps:
  - dispatch: {groups: [256, 256], bind: {0: data}}
""" + "".join(f"  - expect: {{of: data, equals: i + {error}}}\n" for error in range(1, 11))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--driver", default="lavapipe")
    driver = parser.parse_args().driver
    with tempfile.TemporaryDirectory() as scratch:
        case, output = Path(scratch, "case.yaml"), Path(scratch, "report")
        case.write_text(CASE)
        options = ["--driver", driver, "--retries", "0", "--no-diagnosis", "--output", str(output)]
        cost = measure([*VKRUNNER, "run", str(case), *options], status=1)
        disk = sum(path.stat().st_size for path in output.rglob("*") if path.is_file())
    print(f"{cost.seconds:.1f} s, {cost.megabytes:.0f} MB of memory, {disk / 2**20:.0f} MB of disk")


if __name__ == "__main__":
    main()
