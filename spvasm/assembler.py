"""SPIR-V assembly to a binary module.

Nearly all assembly has one instruction on each line, and is split quickly with `str.split`. If that fails,
because of an error or of another layout, `spvasm.freeform` reads the text again token by token. So the
errors that this module's own reader raises are never shown.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator
from itertools import chain, count, filterfalse

from spvasm.binary import MAGIC, layout
from spvasm.encoder import Encoder, Forms
from spvasm.environments import LATEST, TARGET_ENVS, header_version, target_version
from spvasm.errors import MAX_BYTES, Error, too_large
from spvasm.literals import parse_integer

_GENERATOR = 0  # what the specification asks of a tool that has no registered number
_ID_CHARACTERS = b"_0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
# `str.split` takes these for spaces, and SPIR-V assembly does not.
_OTHER_SPACES = "\v\f\x1c\x1d\x1e\x1f"
_WIDE_SPACES = "\x85\xa0\u1680\u2028\u2029\u202f\u205f\u3000" + "".join(map(chr, range(0x2000, 0x200B)))
_CHUNK = 1 << 20
_FORMS = {version: Forms(version) for version in TARGET_ENVS.values()}


def assemble(
    text: str,
    target_env: str | None = None,
    *,
    preserve_numeric_ids: bool = False,
    on_warning: Callable[[Error], None] | None = None,
) -> bytes:
    """Assemble a module as spirv-as does, or raise `Error`. It is not validated.

    Without `target_env`, a `; Version: 1.N` comment at the top decides the version, and failing that it is
    the latest. With `preserve_numeric_ids`, `%7` gets the number 7. A warning, such as for an id that is
    never defined, is passed to `on_warning`, or else reported through the `warnings` module.
    """
    if len(text) > MAX_BYTES:
        raise too_large()
    text, nul, ignored = text.partition("\0")
    warn = on_warning or _warn
    if ignored.strip("\0\r\n"):
        message = "all that follows this NUL byte is ignored; is the file binary, or UTF-16?"
        warn(Error(message, text.count("\n") + 1, len(text) - text.rfind("\n")))
    forms = _FORMS[target_version(target_env) if target_env else header_version(text) or LATEST]
    module = _encode(text, forms, {})
    bound = len(module.ids) + 1
    if preserve_numeric_ids:
        numbers = {name: parse_integer(name[1:]) for name in module.ids}
        fixed = {name: number for name, number in numbers.items() if number is not None and number < 2**32}
        module = _encode(text, forms, fixed)
        bound = max((number + 1 for number in module.ids.values() if number < 2**32 - 1), default=1)
    if nul and not module.words:
        raise Error("this is not text: it holds a NUL byte before any instruction")
    if undefined := set(module.ids.values()).difference(module.value_types, module.untyped):
        from spvasm.freeform import undefined_ids

        for warning in undefined_ids(text, module.ids, undefined):
            warn(warning)
    header = (MAGIC, forms.version[0] << 16 | forms.version[1] << 8, _GENERATOR, bound, 0)
    return layout(len(header) + len(module.words)).pack(*header, *module.words)


def _warn(warning: Error) -> None:
    import warnings

    warnings.warn(str(warning), stacklevel=3)


def _encode(text: str, forms: Forms, fixed: dict[str, int]) -> Encoder:
    """`fixed` has the ids whose numbers are given. The others take the free numbers as they appear."""

    def free_numbers() -> Iterator[int]:
        return filterfalse(set(fixed.values()).__contains__, count(1)) if fixed else count(1)

    spaces = _OTHER_SPACES if text.isascii() else _OTHER_SPACES + _WIDE_SPACES
    if not any(map(text.__contains__, spaces)):
        module = Encoder(forms, defaultdict(free_numbers().__next__, fixed))
        try:
            module.encode_all(_split(chain.from_iterable(_lines(text))))
            if _are_ids(module.ids):
                return module
        except Error:
            pass
        del module  # frees its memory for the second reading
    from spvasm.freeform import encode

    return encode(text, forms, fixed, free_numbers())


def _lines(text: str) -> Iterator[list[str]]:
    """The lines, a megabyte at a time so that they take little memory."""
    start = 0
    while start < len(text):
        end = text.find("\n", start + _CHUNK) + 1 or len(text) + 1
        if end - start > 4 * _CHUNK:
            raise Error("a line too long to split at once")
        yield text[start : end - 1].split("\n")
        start = end


def _split(lines: Iterator[str]) -> Iterator[list[str]]:
    for line in lines:
        if '"' in line:
            yield _split_around_string(line, lines)
        elif ";" in line:
            yield line.partition(";")[0].split()
        else:
            yield line.split()


def _split_around_string(line: str, following: Iterator[str]) -> list[str]:
    """The tokens of a line with one string, which may run on into the `following` lines."""
    before, _, rest = line.partition('"')
    if ";" in before:
        return before.partition(";")[0].split()
    if before[-1:] == " " and rest.partition('"')[1:] == ('"', "") and "\\" not in rest:
        return [*before.split(), '"' + rest]
    earlier = []
    while (end := _closing_quote(rest)) < 0:
        earlier.append(rest)
        rest = next(following, "\0")
        if rest == "\0":
            raise Error("an open string")
    after = rest[end + 1 :].partition(";")[0]
    if before[-1:].strip() or after[:1].strip() or '"' in after:
        raise Error("a second string, or one inside a token")
    string = "\n".join([*earlier, rest[:end]]) if earlier else rest[:end]
    return [*before.split(), f'"{string}"', *after.split()]


def _closing_quote(text: str) -> int:
    """The index of the first quote that no backslash escapes, or -1."""
    if "\\" in text:
        text = text.replace("\\\\", "__").replace('\\"', "__")
    return text.find('"')


def _are_ids(names: dict[str, int]) -> bool:
    """Whether every token that was taken for an id is spelt like one. All are checked at once, for speed."""
    joined = "\n".join(["", *names]).encode("ascii", "replace")
    return (
        joined.translate(None, _ID_CHARACTERS) == b"\n%" * len(names)
        and joined.count(b"\n%") == len(names)
        and "%" not in names
    )
