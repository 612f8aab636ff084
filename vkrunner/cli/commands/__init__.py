"""A module for each command, with `add_arguments(parser)` and `execute(options)`.

`execute` returns the exit status. The table of commands is in `vkrunner.cli.parsing`.
"""
