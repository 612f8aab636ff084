"""What a run prints: progress, the unexpected results and a summary."""

import os
import re
import time
from collections import Counter
from typing import TextIO

from vkrunner.model.outcome import Status
from vkrunner.runner.result import Result, Tally, Verdict

_LOG_LINES = 20
_MOST_PRINTED = 100
_SUMMARY_LINES = 25
_REASONS = 5
_MOST_LISTED = 100  # A log gets a line for each case only in a run of at most this many.
_LOG_PROGRESS_SECONDS = 30
_RED, _GREEN, _YELLOW = 31, 32, 33
ERASE_LINE = "\r\x1b[K"
# Text from a case or a driver must not steer the terminal.
_CONTROLS = {code: f"\\x{code:02x}" for code in (*range(32), *range(127, 160)) if chr(code) not in "\n\t"}


def is_interactive(stream: TextIO) -> bool:
    """Whether a line can be redrawn there."""
    return stream.isatty() and os.environ.get("TERM") != "dumb"


def duration(seconds: float) -> str:
    if seconds < 1:
        return f"{seconds * 1000:.3g} ms" if seconds < 0.1 else f"{seconds * 1000:.0f} ms"
    return f"{seconds:.1f} s" if seconds < 120 else f"{seconds // 60:.0f} min {int(seconds % 60)} s"


def count_of_cases(count: int) -> str:
    return "1 case" if count == 1 else f"{count} cases"


def _indented(text: str, prefix: str) -> str:
    return "".join(f"\n{prefix}{line}" for line in text.strip("\n").splitlines())


def driver_output(log: str, everything: bool = False) -> str:
    lines = log.splitlines()
    if len(lines) > _LOG_LINES and not everything:
        lines = [f"[{len(lines) - _LOG_LINES} earlier lines: see --verbose]", *lines[-_LOG_LINES:]]
    return "\n".join(lines)


def _shader_output(result: Result, everything: bool) -> str:
    rest = len(result.printed) - _MOST_PRINTED
    if everything or rest <= 0:
        return result.printed_text
    shown = (*result.printed[:_MOST_PRINTED], f"[{rest} more messages: see --verbose]")
    return result._replace(printed=shown).printed_text


class Terminal:
    def __init__(self, stream: TextIO, tally: Tally, verbosity: int = 0) -> None:
        """`verbosity`: -1 for unexpected results only, 1 for every case and all that the driver prints."""
        self.failure: OSError | None = None  # why nothing more can be printed
        self._stream = stream
        self._tally = tally
        self._verbosity = verbosity
        self._interactive = is_interactive(stream)
        self._colours = self._interactive and not os.environ.get("NO_COLOR")
        self._started = self._drawn = time.monotonic()
        self._bar = ""
        self._pending: list[str] = []
        self._reasons: Counter[str] = Counter()
        self._previewed: dict[str, Verdict] = {}  # by key

    def say(self, text: str) -> None:
        self._pending.append(text.translate(_CONTROLS) + "\n")

    def preview(self, result: Result) -> None:
        """Show a result now. When it is added, only what has become known since then is shown."""
        self.add(result)
        self.refresh()
        self._previewed[result.key] = result.verdict

    def add(self, result: Result) -> None:
        if self._previewed.pop(result.key, None) == result.verdict:
            if result.diagnosis:
                self.say(f"{'':12} {result.key}{_indented(str(result.diagnosis), '    ')}")
            return
        notable = not result.ok or result.verdict in (Verdict.FLAKE, Verdict.KNOWN_FLAKE)
        is_short_log = not self._interactive and self._tally.planned <= _MOST_LISTED
        routine = self._verbosity > 0 or (self._verbosity == 0 and is_short_log)
        shows_printed = bool(result.printed) and (notable or self._verbosity >= 0)
        if not (notable or routine or result.gpu_seconds or shows_printed):
            if result.status == Status.NOT_SUPPORTED:
                self._reasons[re.sub(r"^\S+:\d+: ", "", result.message)] += 1
            return
        text = f" {result.key}"
        if result.gpu_seconds:
            text += f"  [GPU {_gpu_time(result.gpu_seconds)}]"
        # A known flake is named, since it may come and go, but its message is no news.
        if (notable and result.verdict != Verdict.KNOWN_FLAKE) or self._verbosity > 0:
            text += _indented(result.explanation, "    ")
            text += _indented(driver_output(result.log, self._verbosity > 0), "    | ")
        elif result.status == Status.NOT_SUPPORTED:
            text += f"  ({' '.join(result.message.split())})"
        if shows_printed:
            text += _indented(_shader_output(result, self._verbosity > 0), "    > ")
        colour = _GREEN if result.verdict == Verdict.PASS else _YELLOW if result.ok else _RED
        self._pending.append(self._painted(f"{result.label:12}", colour))
        self.say(text)

    def refresh(self) -> None:
        """Print what has gathered, and move the bar on."""
        now = time.monotonic()
        if not self._interactive and self._verbosity == 0 and now - self._drawn >= _LOG_PROGRESS_SECONDS:
            self._drawn = now  # CI services end a job that stays silent.
            self.say(
                f"{self._tally.done} of {self._tally.planned} cases after {duration(now - self._started)}"
            )
        if self._interactive and (self._pending or now - self._drawn >= 0.1):
            self._drawn = now
            self._flush(self._progress(now))
        elif self._pending:
            self._flush()

    def summarize(self, problem: str = "", timed: bool = True) -> None:
        """`problem` is why the run fails, beyond its unexpected results."""
        tally = self._tally
        if self._reasons:
            self.say("\nNot supported:")
            for reason, count in self._reasons.most_common(_REASONS):
                self.say(f"  {count:5}  {reason}")
            self._elide(len(self._reasons) - _REASONS)
        if tally.unexpected and tally.done > 1:
            self.say("\nUnexpected:")
            for key, label in sorted(tally.unexpected)[:_SUMMARY_LINES]:
                self.say(f"  {label:12} {key}")
            self._elide(len(tally.unexpected) - _SUMMARY_LINES)
        counts = count_of_cases(tally.done) + (f": {tally}" if tally.done else "")
        self._pending.append("\n" + self._painted(counts, _GREEN if tally.ok else _RED))
        self.say(f" in {duration(time.monotonic() - self._started)}" if timed else "")
        if problem:
            self.say(problem[0].upper() + problem[1:] + ".")

    def close(self) -> None:
        self._flush()

    def _elide(self, count: int) -> None:
        if count > 0:
            self.say(f"  and {count} more")

    def _painted(self, text: str, colour: int) -> str:
        return f"\x1b[{colour}m{text}\x1b[0m" if self._colours else text

    def _progress(self, now: float) -> str:
        tally, width = self._tally, 24
        filled = width * tally.done // max(tally.planned, 1)
        bar = f"[{'#' * filled:{width}}] {tally.done}/{tally.planned}  {now - self._started:.0f} s  {tally}"
        try:
            return bar[: (os.get_terminal_size(self._stream.fileno()).columns or 80) - 1]
        except OSError:
            return bar[:79]

    def _flush(self, bar: str = "") -> None:
        text = (ERASE_LINE if self._bar else "") + "".join(self._pending) + bar
        self._pending, self._bar = [], bar
        if not self.failure:
            try:
                self._stream.write(text)
                self._stream.flush()
            except OSError as error:
                self.failure = error


def _gpu_time(seconds: tuple[float, ...]) -> str:
    if len(seconds) <= 4:
        return " + ".join(map(duration, seconds))
    return f"{duration(sum(seconds))} in {len(seconds)} commands, {duration(min(seconds))} at best"
