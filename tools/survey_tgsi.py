"""Translate and validate every TGSI program in some source trees, and list the rest by cause.

    python tools/survey_tgsi.py MESA/src/gallium VIRGLRENDERER/tests

A program is a whole text file, or a run of C string literals, that starts with a stage. A program that C
code completes with printf is counted apart, as a template. Files about fuzzing are left out.
"""

import argparse
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path

import spvasm
from spvasm import tgsi
from vkrunner.errors import Error, Location
from vkrunner.model.pipelines import Shader
from vkrunner.planning.tools import Tools
from vkrunner.planning.validation import validate

PROGRAM = re.compile(r"\s*(VERT|TESS_CTRL|TESS_EVAL|GEOM|FRAG|COMP)\s*\n.*\b(DCL|END)\b", re.DOTALL)
STRING = r'"(?:[^"\\\n]|\\.)*"'
COMMENT = r"/\*(?s:.*?)\*/|//.*"
STRINGS = re.compile(rf"{STRING}(?:(?:\s|\\\n|{COMMENT})*+{STRING})*+|{COMMENT}|'(?:[^'\\]|\\.)'")


def is_wanted(path: Path) -> bool:
    return path.is_file() and "fuzz" not in str(path)


def programs(path: Path) -> Iterator[tuple[str, str]]:
    """Each with its place."""
    text = path.read_text("utf-8", "replace")
    if PROGRAM.match(text):
        yield str(path), text
    elif path.suffix in (".c", ".cpp", ".h"):
        for found in STRINGS.finditer(text):
            parts = [part[1:-1] for part in re.findall(f"{COMMENT}|{STRING}", found[0]) if part[0] == '"']
            joined = "".join(parts).replace("\\n", "\n").replace("\\t", " ")
            if PROGRAM.match(joined):
                line = text.count("\n", 0, found.start()) + 1
                yield f"{path}:{line}", joined


def fault_of(place: str, text: str, tools: Tools) -> str | None:
    try:
        binary = tgsi.translate(text).binary
        validate(Shader("main", "spirv", binary, Location(place)), binary, {}, tools)
    except (spvasm.Error, Error) as error:
        return error.message
    return None


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folders", nargs="+", type=Path)
    paths = [path for folder in parser.parse_args().folders for path in sorted(folder.rglob("*"))]
    tools, faults = Tools(), defaultdict(list)
    counts: Counter[str] = Counter()
    for path in filter(is_wanted, paths):
        for place, text in programs(path):
            if "%" in text or "END" not in text.split():
                counts["templates"] += 1
            elif fault := fault_of(place, text, tools):
                faults[fault].append(place)
            else:
                counts["valid"] += 1
    total = counts["valid"] + sum(map(len, faults.values()))
    print(f"{counts['valid']} of {total} programs translate and validate; {counts['templates']} templates")
    for fault, places in faults.items():
        print(fault, *places, sep="\n    ")


if __name__ == "__main__":
    main()
