"""Writes files without ever spoiling one, and keeps track of the files that cases read.

A full or read-only disk gives one clear error, and leaves the old file as it was.
"""

import fcntl
import os
import stat
import zlib
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress

from vkrunner.errors import SetupError

PathLike = str | os.PathLike[str]
Content = str | bytes | Iterable[str]

_noted_inputs: set[str] = set()


def note_input(path: PathLike) -> None:
    """Record that a case depends on a file, also if the file turns out not to exist.

    Call it each time the case is loaded or planned, also when a cache spares reading the file.
    `--resume` and `--watch` follow these files, and `write_output` never replaces one.
    """
    _noted_inputs.add(os.fspath(path) if os.path.isabs(path) else os.path.join(os.getcwd(), path))


def take_noted_inputs() -> list[str]:
    """The absolute paths noted since the last call."""
    paths = sorted(_noted_inputs)
    _noted_inputs.clear()
    return paths


def is_same_file(first: PathLike, second: PathLike) -> bool:
    """Whether two paths lead to one regular file, or would once it is written."""
    try:
        return os.path.samefile(first, second) and os.path.isfile(first)
    except (OSError, ValueError):
        return "\0" not in f"{first}{second}" and os.path.realpath(first) == os.path.realpath(second)


def checksum(path: PathLike) -> str:
    """Of a file's content. It is empty if there is no regular file to read."""
    value = size = 0
    if os.path.isfile(path):
        with suppress(OSError), open(path, "rb") as file:
            while piece := file.read(1 << 20):
                value, size = zlib.crc32(piece, value), size + len(piece)
            return f"{size}:{value:08x}"
    return ""


def check_output(path: PathLike, inputs: Iterable[PathLike] = ()) -> None:
    """Raise what `write_output` would, so that a long command can refuse before it starts."""
    for given in (*inputs, *_noted_inputs):
        if is_same_file(path, given):
            raise SetupError(f"cannot write {path}: it is an input of this command")
    if os.path.isdir(path):
        raise SetupError(f"cannot write {path}: it is a folder")
    if not os.path.isdir(os.path.dirname(os.path.realpath(path))) and not os.path.exists(path):
        raise SetupError(f"cannot write {path}: its folder does not exist")


def write_output(path: PathLike, content: Content, inputs: Iterable[PathLike] = ()) -> None:
    """Write the file that the user named as a command's output.

    It must be none of `inputs`, nor a file that a case has read in this process.
    """
    check_output(path, inputs)
    if os.path.exists(path) and not os.path.isfile(path):  # such as /dev/stdout
        with writing(path):
            _write(path, content)
    else:
        replace_file(path, content)


def replace_file(path: PathLike, content: Content) -> None:
    """Write all of a file, or leave it as it was. It keeps its mode, and a link to it stays a link."""
    replace_files({path: content})


def replace_files(contents: Mapping[PathLike, Content]) -> None:
    """For files that belong together: none is replaced before all are written."""
    with ExitStack() as stack:
        drafts = {path: stack.enter_context(_draft(path, content)) for path, content in contents.items()}
        for path, draft in drafts.items():
            with writing(path):
                os.replace(draft, os.path.realpath(path))


@contextmanager
def _draft(path: PathLike, content: Content) -> Iterator[str]:
    """A temporary file that is ready to take the place of `path`."""
    target = os.path.realpath(path)
    exists = os.path.exists(target)
    if exists and not os.path.isfile(target):
        raise SetupError(f"cannot write {path}: not a regular file")
    if exists and not os.access(target, os.W_OK):
        raise SetupError(f"cannot write {path}: it is read-only")
    draft = os.path.join(os.path.dirname(target), f".vkrunner-{os.urandom(8).hex()}.tmp")
    try:
        with writing(path):
            _write(draft, content)
            if exists:
                os.chmod(draft, stat.S_IMODE(os.stat(target).st_mode))
        yield draft
    finally:
        with suppress(OSError):
            os.unlink(draft)


def _write(path: PathLike, content: Content) -> None:
    if isinstance(content, bytes):
        with open(path, "wb") as binary:
            binary.write(content)
    else:
        with open(path, "w", encoding="utf-8", errors="backslashreplace") as file:
            file.writelines([content] if isinstance(content, str) else content)


@contextmanager
def writing(path: PathLike) -> Iterator[None]:
    """Turns an OSError into one line that names `path`."""
    try:
        yield
    except OSError as error:
        raise SetupError(f"cannot write {path}: {error.strerror or error}") from None


def lock(descriptor: int, name: str) -> None:
    """Keep other runs from a file until this process ends or closes it. Children do not inherit that."""
    try:
        fcntl.lockf(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except (BlockingIOError, PermissionError):
        raise SetupError(f"another run is writing {name}") from None
    except OSError:
        pass  # The file system has no locks.


def write_all(descriptor: int, data: bytes | memoryview) -> None:
    rest = memoryview(data)
    while rest:
        rest = rest[os.write(descriptor, rest) :]
