"""`vkrunner new`."""

import os
import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path

from vkrunner.casefiles import YAML_SUFFIXES
from vkrunner.cli.exits import complain
from vkrunner.cli.options import target_env
from vkrunner.errors import CaseError, NotSupported, SetupError
from vkrunner.files import check_output, write_output
from vkrunner.planning.shaderc import warm_up_for


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("shader", metavar="SHADER", help="SPIR-V, as a binary or as assembly, or a shader's source")
    add("-o", "--output", metavar="CASE.yaml", help="the new case (default: standard output)")
    add("--entry", metavar="NAME", help="the entry point or kernel (default: the first)")
    add(
        "--target-env",
        type=target_env,
        metavar="ENV",
        help="as in vulkan1.2 (default: what the shader needs)",
    )


def execute(options: Namespace) -> int:
    warm_up_for([options.shader])
    from vkrunner.authoring.new import new_case

    if not os.path.lexists(options.shader):
        raise SetupError(f"{options.shader}: no such file")
    case_path = Path(options.output or "CASE.yaml")
    if case_path.suffix.lower() not in ("", *YAML_SUFFIXES):
        raise SetupError(
            f"{case_path}: a new case's name ends in .yaml; `vkrunner convert` makes a script of it"
        )
    if options.output:
        check_output(options.output, [options.shader])
    try:
        text, warning = new_case(Path(options.shader), case_path, options.entry, options.target_env)
    except (CaseError, NotSupported) as error:
        complain(error)
        return 1
    if options.output:
        write_output(options.output, text, inputs=[options.shader])
    else:
        sys.stdout.buffer.write(text.encode())
    if warning:
        complain(warning)
    return 0
