"""The `.npy` files beside a case, in which `--bless` keeps long lists."""

import io
import os
import re
from itertools import chain, count
from pathlib import Path

import numpy as np

from vkrunner.data.values import Array


class ArrayFiles:
    """Names each file and gathers its bytes. It writes nothing."""

    def __init__(self, case_path: Path, case_text: str, blessed_text: str) -> None:
        """`blessed_text` has those lines of the case that an earlier `--bless` wrote."""
        self.contents: dict[str, bytes] = {}  # by path
        self._case_path, self._case_text, self._blessed_text = case_path, case_text, blessed_text

    def add(self, name: str, items: Array) -> str:
        """Returns the name of the file."""
        stem = re.sub(r"[^\w.+-]", "_", f"{self._case_path.stem}.{name}", flags=re.ASCII)
        candidates = chain([f"{stem}.npy"], (f"{stem}.{number}.npy" for number in count(2)))
        file = next(filter(self._is_free, candidates))
        data = io.BytesIO()
        np.save(data, items)
        self.contents[str(self._case_path.with_name(file))] = data.getvalue()
        return file

    def _is_free(self, file: str) -> bool:
        path = self._case_path.with_name(file)
        if str(path) in self.contents:
            return False
        # An existing file is ours to replace only if blessed steps name it, and nothing else does.
        blessed_uses = self._blessed_text.count(f" {file}")
        is_ours = blessed_uses > 0 and blessed_uses == self._case_text.count(file)
        return is_ours or not os.path.lexists(path)
