"""Tells when files have been saved, at once and without polling."""

import errno
import os
from collections.abc import Callable, Iterable

from inotify_simple import INotify, flags

from vkrunner.errors import SetupError

_SAVED = flags.CLOSE_WRITE | flags.MOVED_TO  # The file is complete.
_UNSETTLED = flags.CREATE | flags.DELETE | flags.MOVED_FROM  # An editor may be halfway through saving it.
_SETTLE_MILLISECONDS = 200


def spellings(path: str) -> set[str]:
    """The paths under which a change to this file is reported: its own, and its target's if it is a link."""
    folder, name = os.path.split(path)
    return {os.path.join(os.path.realpath(folder), name), os.path.realpath(path)}


class Watcher:
    """It watches folders, because editors and linkers replace a file rather than write into it.

    `matters` is asked about each path that changes, and is told whether that is a folder.
    """

    def __init__(self, matters: Callable[[str, bool], bool]) -> None:
        self._matters = matters
        try:
            self._inotify = INotify()
        except OSError as error:
            raise SetupError(f"cannot watch files: {error.strerror}") from None
        self._folders: dict[int, str] = {}  # by the kernel's number for their watch
        self._changed: set[str] = set()
        self._unsettled: set[str] = set()

    def watch(self, folders: Iterable[str]) -> None:
        """For a folder that does not exist, the nearest one above it is watched."""
        for folder in set(folders).difference(self._folders.values()):
            while not os.path.isdir(folder):
                folder = os.path.dirname(folder)
            try:
                self._folders[self._inotify.add_watch(folder, _SAVED | _UNSETTLED | flags.MOVE_SELF)] = folder
            except OSError as error:
                if error.errno == errno.ENOSPC:
                    raise SetupError("too many folders to watch: raise fs.inotify.max_user_watches") from None

    def report(self, path: str) -> None:
        """Count a path as changed."""
        self._changed.add(path)

    def has_changes(self) -> bool:
        self._read(0)
        return bool(self._changed)

    def wait(self) -> set[str]:
        """The files and folders that have changed since the last call. Waits until there is one."""
        while not self._changed:
            self._read(None)
        while self._unsettled and self._read(_SETTLE_MILLISECONDS):
            pass
        return self._take()

    def wait_until_quiet(self) -> set[str]:
        """Let a build finish. Returns what else it changed."""
        while self._read(_SETTLE_MILLISECONDS):
            pass
        return self._take()

    def _take(self) -> set[str]:
        changed, self._changed, self._unsettled = self._changed, set(), set()
        return changed

    def _read(self, milliseconds: int | None) -> bool:
        """Returns False if that time passed with no event, or a busy folder had none that matters."""
        mattered = False
        while not mattered and (events := self._inotify.read(milliseconds)):
            for event in events:
                mattered |= self._note(event.wd, event.mask, event.name)
            milliseconds = milliseconds and milliseconds // 2
        return mattered

    def _note(self, number: int, mask: int, name: str) -> bool:
        if mask & flags.Q_OVERFLOW:  # Events were lost, so anything may have changed.
            path, is_folder = os.sep, True
        elif number not in self._folders:
            return False
        elif mask & (flags.IGNORED | flags.MOVE_SELF):  # The watched folder itself has gone.
            path, is_folder = self._folders.pop(number), True
        else:
            path, is_folder = os.path.join(self._folders[number], name), bool(mask & flags.ISDIR)
        if not self._matters(path, is_folder):
            return False
        self._changed.add(path)
        if mask & _SAVED and not is_folder:
            self._unsettled.discard(path)
        else:
            self._unsettled.add(path)
        return True
