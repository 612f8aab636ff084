"""`vkrunner deqp`: takes a dEQP test program's flags, and runs one case at a time in the order of names."""

import re
import sys
from argparse import Namespace
from collections.abc import Iterator
from dataclasses import replace

from vkrunner.cli import complain
from vkrunner.cli.common import settings_for
from vkrunner.errors import SetupError
from vkrunner.model.outcome import Status
from vkrunner.reports import qpa
from vkrunner.runner.discovery import discover
from vkrunner.runner.files import replace_file
from vkrunner.runner.jobs import Reading, RunCase
from vkrunner.runner.lists import meaningful, read_lines
from vkrunner.runner.pool import Pool
from vkrunner.runner.protocol import Reply
from vkrunner.runner.selection import Selection, Shard, select


def _trie_names(trie: str) -> Iterator[str]:
    """`{a{b,c},d}` is a.b, a.c and d."""
    groups: list[str] = []
    for word, mark in re.findall(r"([^{},]*)([{},])", "".join(trie.split())):
        if mark == "{":
            groups.append(word)
            continue
        if not groups:
            raise SetupError("the case list's braces do not match")
        if word:
            yield ".".join(filter(None, [*groups, word]))
        if mark == "}":
            groups.pop()
    if groups:
        raise SetupError("the case list's braces do not match")


def _caselist(options: Namespace) -> list[str] | None:
    if options.deqp_caselist_file:
        text = "\n".join(read_lines(options.deqp_caselist_file))
    elif options.deqp_stdin_caselist:
        text = sys.stdin.buffer.read().decode("utf-8-sig", "replace")
    elif (text := options.deqp_caselist) is None:
        return None
    if text.lstrip().startswith("{"):
        return list(_trie_names(text))
    return [line for _, line in meaningful("the case list", text.splitlines())]


def _selection(options: Namespace) -> Selection:
    found = discover(options.paths)
    if options.package:
        found = [entry._replace(name=f"{options.package}.{entry.name}") for entry in found]
    selection = select(found, options.deqp_case, _caselist(options), options.deqp_exclude_case)
    if not options.deqp_fraction:
        return selection
    index, _, count = options.deqp_fraction.partition(",")
    if not (index.isdecimal() and count.isdecimal() and int(index) < int(count)):
        raise SetupError("--deqp-fraction is INDEX,COUNT, with INDEX from 0 to COUNT - 1")
    return selection.narrowed(Shard(int(index) + 1, int(count)).holds)


def _export(options: Namespace, selection: Selection) -> None:
    lines = [f"TEST: {entry.name}\n" for entry in selection.entries]
    if options.deqp_runmode == "stdout-caselist":
        sys.stdout.writelines(lines)
        return
    pattern = options.deqp_caselist_export_file or "${packageName}-cases.${typeExtension}"
    path = pattern.replace("${packageName}", options.package or "vkrunner").replace("${typeExtension}", "txt")
    replace_file(path, lines)


def _answer_questions(pool: Pool, log: qpa.Log, names: list[str]) -> bool:
    """Run the `P.info.*` among names that are not cases. Returns whether that was all of them."""
    answered = True
    for name in names:
        *_, group, topic = "", *name.split(".")
        facts = qpa.device_facts(topic, pool.open()) if group == "info" else None
        if facts is None:
            complain(f"Missing: no case is named {name}")
            answered = False
        else:
            log.begin(name)
            log.end(name, Reply(Status.PASS, "", 0), facts)
    return answered


def deqp(options: Namespace) -> int:
    if options.deqp_runmode != "execute":
        _export(options, _selection(options))
        return 0
    if len(options.driver) > 1:
        raise SetupError("deqp takes one --driver")
    settings = settings_for(options, next(iter(options.driver), None))
    if options.deqp_vk_device_id:
        settings = replace(settings, device=str(options.deqp_vk_device_id - 1))
    if options.deqp_validation == "enable":
        settings = replace(settings, validation_layer=True)
    with Pool(settings, 1, options.timeout, fork=True) as pool:
        pool.start()
        selection = _selection(options)
        log = qpa.Log(options.deqp_log_filename, sys.stdout, pool.open())
        successful = _answer_questions(pool, log, selection.missing)
        answers = log.counts[Status.PASS] if selection.entries else 0  # They do not show that a case ran.
        for entry in selection.entries:
            log.begin(entry.name)
            reply = pool.perform(RunCase(entry, Reading(options.target_env, options.tokens)))
            log.end(entry.name, reply)
            successful &= not reply.failed
            if reply.failed and options.deqp_terminate_on_fail == "enable":
                break
        log.close()
    return 0 if successful and log.counts[Status.PASS] > answers else 1
