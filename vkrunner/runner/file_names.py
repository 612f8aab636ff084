"""The names of the files that a run leaves."""

import re
import zlib

JOURNAL = "results.jsonl"  # in the folder of `--output`
EVIDENCE = "failures"  # there too, with a folder for each failure
SHOWN_STEM = "case"  # of the copy of the case in such a folder
MESSAGE = "message.txt"
DETAILS = "details.json"
DRIVER_LOG = "driver.log"
SHADER_LOG = "shader.log"
REPEAT_SCRIPT = "repeat.sh"


def file_name(text: str) -> str:
    """A name that is safe on any file system and in a URL, and differs where the texts do."""
    safe = re.sub(r"^\.|[^A-Za-z0-9_.-]", "_", text)[:180]
    return safe if safe == text and safe else f"{safe}-{zlib.crc32(text.encode(errors='replace')):08x}"


def evidence_folder(key: str) -> str:
    """Where a failure's files go, within the output folder."""
    return f"{EVIDENCE}/{file_name(key)}"
