"""The C preprocessor that TGSI and OpenCL C share: text in, text out, and a map back for errors."""

from collections.abc import Mapping, Sequence
from os import PathLike

from spvasm.preprocess.source import File, Preprocessed

__all__ = ["Preprocessed", "preprocess"]


def preprocess(
    text: str,
    defines: Mapping[str, str] | None = None,
    includes: Mapping[str, str] | None = None,
    directories: Sequence[str | PathLike[str]] = (),
) -> Preprocessed:
    """Remove comments, obey directives and expand macros.

    A key of `defines` is a name, or a name with parameters such as `MIN(a, b)`. `#include` tries
    `includes` (path → text), then the including file's own folder, then `directories`.
    """
    file = File(text, None)
    if not defines and "#" not in file.text and "_Pragma" not in file.text and "__LINE__" not in file.text:
        return Preprocessed(file.text, [(0, file, 0)])

    from spvasm.preprocess.directives import Preprocessor

    return Preprocessor(defines or {}, includes or {}, directories).run(file)
