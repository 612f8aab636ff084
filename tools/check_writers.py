#!/usr/bin/env python3
"""Check that cases keep their status when they are written out, as by `vkrunner show` or `convert`.

It writes every case of the paths to a folder of its own, runs the originals and the copies, and lists
those whose status differs. YAML must take every case; the other formats may refuse some.
"""

import argparse
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

from tools.measuring import VKRUNNER
from vkrunner import casefiles
from vkrunner.casefiles.writing import WRITERS
from vkrunner.errors import CaseError, NotSupported
from vkrunner.reports import journal
from vkrunner.runner.discovery import Entry, discover


def statuses(paths: list[str], names: list[str], options: list[str], scratch: Path) -> dict[str, str]:
    caselist, results = scratch / "caselist.txt", scratch / "results.jsonl"
    caselist.write_text("".join(f"{name}\n" for name in names))
    command = [*VKRUNNER, "run", *paths, "--caselist", str(caselist)]
    run = subprocess.run([*command, "--results", str(results), *options], capture_output=True, text=True)
    if run.returncode > 1:
        sys.exit(run.stderr)
    return {result.name: str(result.status) for result in journal.read(str(results)).results}


def write_copies(entries: list[Entry], folder: Path, suffix: str, target_env: str | None) -> dict[str, str]:
    """Each case that was refused, with the reason. One that cannot be loaded is passed over."""
    refusals = {}
    for number, entry in enumerate(entries):
        try:
            case = casefiles.load(Path(entry.path), entry.variant, target_env)
        except (CaseError, NotSupported):
            continue
        try:
            (folder / f"{number}{suffix}").write_text(WRITERS[suffix](case), "utf-8")
        except (CaseError, NotSupported) as error:
            refusals[entry.name] = error.message
    return refusals


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("paths", nargs="*", help="default: the built-in suite")
    parser.add_argument("--driver", default="lavapipe")
    parser.add_argument("--format", default=".yaml", choices=WRITERS)
    parser.add_argument("--sample", action="store_true", help="only one case of each file")
    parser.add_argument("--target-env")
    parser.add_argument("-j", "--jobs")
    arguments = parser.parse_args()
    entries = discover(arguments.paths)
    if arguments.sample:
        entries = list({entry.path: entry for entry in entries}.values())
    options = ["--driver", arguments.driver, *(["--jobs", arguments.jobs] if arguments.jobs else [])]
    with tempfile.TemporaryDirectory() as scratch:
        copies = Path(scratch, "copies")
        copies.mkdir()
        refusals = write_copies(entries, copies, arguments.format, arguments.target_env)
        originals = {path.stem: entries[int(path.stem)].name for path in copies.iterdir()}
        after = statuses([str(copies)], list(originals), options, Path(scratch))
        options += ["--target-env", arguments.target_env] if arguments.target_env else []
        before = statuses(arguments.paths, list(originals.values()), options, Path(scratch))
    changed = {name: after[copy] for copy, name in originals.items() if after[copy] != before[name]}
    for name, status in sorted(changed.items()):
        print(f"{name}: {before[name]} became {status}")
    is_yaml = arguments.format in casefiles.YAML_SUFFIXES
    for reason, count in Counter(refusals.values()).most_common(None if is_yaml else 20):
        print(f"refused {count}: {reason}")
    kept = Counter(before[name] for name in originals.values() if name not in changed)
    print(f"{len(entries)} cases: {len(changed)} changed, {len(refusals)} refused, kept: {dict(kept)}")
    return 1 if changed or (is_yaml and refusals) else 0


if __name__ == "__main__":
    sys.exit(main())
