"""The way into the preprocessor. A source with nothing to expand does not load the rest of it."""

from collections.abc import Mapping, Sequence
from os import PathLike

from spvasm.preprocess.source import File, Preprocessed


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
    if not (defines or "#" in file.text or "_Pragma" in file.text or "__LINE__" in file.text):
        return Preprocessed(file.text, [(0, file, 0)])

    from spvasm.preprocess.directives import Preprocessor

    return Preprocessor(defines or {}, includes or {}, directories).run(file)


def split_define(option: str) -> tuple[str, str]:
    """The name and the value that `-D NAME[=VALUE]` gives."""
    name, equals, value = option.partition("=")
    return name, value if equals else "1"
