"""`vkrunner deqp`: takes a dEQP test program's flags, and runs one case at a time in the order of names."""

import os
import re
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from dataclasses import replace

from vkrunner.cli.common import brief_pools, settings_for
from vkrunner.cli.exits import complain
from vkrunner.cli.options import add_device, add_diagnosis, add_paths, at_least
from vkrunner.errors import SetupError
from vkrunner.files import check_output, write_output
from vkrunner.model.outcome import Status
from vkrunner.reports import qpa
from vkrunner.runner.discovery import discover
from vkrunner.runner.jobs import Reading
from vkrunner.runner.lists import meaningful, read_lines
from vkrunner.runner.matrices import shapes_of
from vkrunner.runner.pool import Pool
from vkrunner.runner.result import Result, Verdict
from vkrunner.runner.run import Policy, Run
from vkrunner.runner.selection import Selection, Shard, select

_DEFAULT_LOG = "TestResults.qpa"


def add_arguments(parser: ArgumentParser) -> None:
    add_paths(parser)
    add_device(parser)
    add_diagnosis(parser)
    add = parser.add_argument_group("dEQP's flags (any other --deqp-* is ignored)").add_argument
    add("--package", metavar="NAME", help="put `NAME.` before every name, as in dEQP-VK")
    for flags in (("-n", "--deqp-case"), ("-e", "--deqp-exclude-case")):
        add(*flags, type=lambda text: text.split(","), default=[], metavar="GLOB,...")
    add("--deqp-caselist", metavar="TRIE")
    add("--deqp-caselist-file", metavar="FILE")
    add("--deqp-stdin-caselist", action="store_true")
    add("--deqp-fraction", metavar="INDEX,COUNT")
    add("--deqp-log-filename", metavar="FILE", help=f"default: {_DEFAULT_LOG}")
    add("--deqp-runmode", default="execute", choices=["execute", "stdout-caselist", "txt-caselist"])
    add("--deqp-caselist-export-file", metavar="FILE")
    add("--deqp-vk-device-id", type=at_least(1), metavar="N", help="from 1")
    add("--deqp-validation", choices=["enable", "disable"])
    add("--deqp-terminate-on-fail", choices=["enable", "disable"])


def without_unknown_flags(parser: ArgumentParser, arguments: list[str]) -> list[str]:
    """Drop each `--deqp-*` that we do not know, with its value, which follows `=` or is the next argument."""
    known = parser._option_string_actions
    kept, awaits_value = [], False
    for argument in arguments:
        flag, equals, _ = argument.partition("=")
        unknown = flag.startswith("--deqp-") and flag not in known
        if not unknown and not (awaits_value and not argument.startswith("-")):
            kept.append(argument)
        awaits_value = unknown and not equals
    return kept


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
    caselist = _caselist(options)
    found = discover(options.paths, shapes_of(brief_pools(options), [*options.deqp_case, *(caselist or ())]))
    if options.package:
        found = [entry._replace(name=f"{options.package}.{entry.name}") for entry in found]
    selection = select(found, options.deqp_case, caselist, options.deqp_exclude_case)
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
    is_named = options.deqp_caselist_export_file
    if not is_named and os.path.isfile(path):
        with open(path, "rb") as file:
            if not all(line.startswith(b"TEST: ") for line in file):
                raise SetupError(f"{path} is not vkrunner's: move it, or give --deqp-caselist-export-file")
    write_output(path, lines, inputs=[entry.path for entry in selection.found])


def _log_path(options: Namespace, selection: Selection, run: Run) -> str:
    path: str = options.deqp_log_filename or _DEFAULT_LOG
    inputs = {*options.driver}
    if os.path.isfile(path) and not qpa.is_our_log(path):
        if not options.deqp_log_filename:
            raise SetupError(f"{path} is not vkrunner's: move it, or give --deqp-log-filename")
        inputs.update((entry.path for entry in selection.found), run.files_read_by(selection.entries))
    check_output(path, inputs)
    return path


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
            log.end(Result(name, "", Status.PASS, Verdict.PASS), facts)
    return answered


def execute(options: Namespace) -> int:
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
        policy = Policy(diagnosis_seconds=options.diagnosis_seconds)
        run = Run(pool, reading=Reading(options.target_env, options.tokens), policy=policy)
        log = qpa.Log(_log_path(options, selection, run), sys.stdout, pool.open())
        successful = _answer_questions(pool, log, selection.missing)
        # If there are cases, one of them must pass. The answers about the device do not count for that.
        answers = log.counts[Status.PASS] if selection.entries else 0
        for entry in selection.entries:
            log.begin(entry.name)
            result = run.result_of(entry)
            log.end(result)
            successful &= result.ok
            if not result.ok and options.deqp_terminate_on_fail == "enable":
                break
        log.close()
    return 0 if successful and log.counts[Status.PASS] > answers else 1
