"""`#pragma pack`, which limits the alignment of the members of the structs and unions that follow it."""

import re
from bisect import bisect_left, bisect_right

from spvasm.opencl.parse.cursor import token_offsets
from spvasm.preprocess import Preprocessed

_PRAGMA = r"pack\((?:(?P<pop>pop)|(?P<push>push)(?:,(?P<pushed>1|2|4|8|16))?|(?P<limit>1|2|4|8|16)?)\)"
_FORMS = "#pragma pack takes (N), (), (push), (push, N) or (pop), where N is 1, 2, 4, 8 or 16"


class Packing:
    def __init__(self, source: Preprocessed) -> None:
        self._starts = [0]  # the token from which each of `_limits` holds
        self._limits: list[int | None] = [None]
        pragmas = [(offset, "".join(text.split())) for offset, text in source.pragmas]
        pragmas = [(offset, text) for offset, text in pragmas if text.startswith("pack(")]
        offsets = token_offsets(source) if pragmas else []
        saved: list[int | None] = []
        for offset, text in pragmas:
            found, limit = re.fullmatch(_PRAGMA, text), self._limits[-1]
            if found is None:
                raise source.error(_FORMS, offset)
            if found["pop"]:
                limit = saved.pop() if saved else limit
            elif found["push"]:
                saved.append(limit)
                limit = int(found["pushed"]) if found["pushed"] else limit
            else:
                limit = int(found["limit"]) if found["limit"] else None
            self._starts.append(bisect_left(offsets, offset))
            self._limits.append(limit)

    def limit_at(self, token: int) -> int | None:
        """The greatest alignment that a member may have there, if there is such a limit."""
        return self._limits[bisect_right(self._starts, token) - 1]
