"""What `run --bless` does before it runs the cases."""

from __future__ import annotations

from argparse import Namespace
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from vkrunner.cli.common import selected
from vkrunner.cli.exits import complain
from vkrunner.errors import SetupError
from vkrunner.files import replace_files
from vkrunner.runner.discovery import Entry
from vkrunner.runner.jobs import LOADING_SECONDS
from vkrunner.runner.pool import Pool
from vkrunner.runner.protocol import Reply

if TYPE_CHECKING:
    from vkrunner.execute import Executor


class _Bless(NamedTuple):
    entry: Entry
    target_env: str | None
    seconds: float

    @property
    def time_limit(self) -> float:
        return self.seconds + LOADING_SECONDS

    def perform(self, executor: Executor) -> tuple[dict[str, bytes], str]:
        """As a plain tuple, which the supervisor can read without importing NumPy."""
        from vkrunner.authoring.bless import bless

        path, variant = Path(self.entry.path), self.entry.variant
        files, summary = bless(path, variant, self.target_env, executor, self.seconds)
        return files, summary


def bless_selected(options: Namespace, pool: Pool) -> bool:
    """Whether every selected file was blessed."""
    one_of_each_file = {entry.path: entry for entry in selected(options, [pool]).entries}
    pool.open()
    pool.queue.extend(
        _Bless(entry, options.target_env, options.timeout) for entry in one_of_each_file.values()
    )
    is_complete = True
    while pool.busy:
        for job, reply in pool.step():
            assert isinstance(job, _Bless)
            try:
                _save(job.entry.path, reply)
            except SetupError as error:
                complain(f"{job.entry.path} was not blessed: {error}")
                is_complete = False
    return is_complete


def _save(path: str, reply: Reply) -> None:
    if reply.value is None:
        raise SetupError(reply.message)
    files, summary = reply.value
    changed = {name: data for name, data in files.items() if not _holds(Path(name), data)}
    replace_files(changed)
    print(f"{'Blessed' if changed else 'Unchanged'} {path}: {summary}", flush=True)


def _holds(path: Path, data: bytes) -> bool:
    return path.is_file() and path.stat().st_size == len(data) and path.read_bytes() == data
