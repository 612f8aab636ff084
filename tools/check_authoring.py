#!/usr/bin/env python3
"""Take each shader through `vkrunner new`, `run --bless` and `run`, with no edit in between.

It lists the shaders that end otherwise than in a Pass or NotSupported. It exits with 1 if a blessed case does
not pass, since then either the driver or the blessing is wrong. A refusal with a reason is only listed.
"""

import argparse
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

from tools.measuring import VKRUNNER
from vkrunner.authoring.new import new_case
from vkrunner.errors import CaseError, NotSupported
from vkrunner.reports import journal


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shaders", nargs="+", type=Path)
    parser.add_argument("--driver", default="lavapipe")
    arguments = parser.parse_args()
    tally: Counter[str] = Counter()
    with tempfile.TemporaryDirectory() as scratch:
        for shader in arguments.shaders:
            case = Path(scratch, f"{shader.name.replace('.', '_')}.yaml")
            try:
                case.write_text(new_case(shader, case, None, None).text, "utf-8")
            except (CaseError, NotSupported) as error:
                print(f"no case: {error}")
                tally["no case"] += 1
        results = Path(scratch, "results.jsonl")
        command = [*VKRUNNER, "run", scratch, "--bless", "--driver", arguments.driver]
        run = subprocess.run([*command, "--results", str(results)], capture_output=True, text=True)
        print(run.stderr, end="")
        for result in journal.read(str(results)).results:
            is_blessed = "# blessed by" in Path(result.path).read_text("utf-8")
            tally[str(result.status) if is_blessed else "not blessed"] += 1
            if is_blessed and result.status not in ("Pass", "NotSupported"):
                print(f"{result.status}: {result.message}")
    print(dict(tally))
    return 1 if tally.keys() - {"Pass", "NotSupported", "no case", "not blessed"} else 0


if __name__ == "__main__":
    sys.exit(main())
