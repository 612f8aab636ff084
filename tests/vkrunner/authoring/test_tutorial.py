"""The tutorial, followed to the letter. In its output, `...` stands for any text."""

import os
import re
import shlex
import subprocess
import sys
from pathlib import Path

TUTORIAL = (Path(__file__).parents[3] / "docs/tutorial.md").read_text("utf-8")


def test_every_command_prints_what_the_tutorial_shows(tmp_path, driver):
    for name, text in re.findall(r"^```glsl (\S+)\n(.*?)^```", TUTORIAL, re.MULTILINE | re.DOTALL):
        (tmp_path / name).write_text(text)
    sessions = "".join(re.findall(r"^```console\n(.*?)^```", TUTORIAL, re.MULTILINE | re.DOTALL))
    commands = re.findall(r"^\$ (.*)\n((?:(?!\$ ).*\n)*)", sessions, re.MULTILINE)
    assert len(commands) > 10
    environment = os.environ | {"XDG_CACHE_HOME": str(tmp_path / "cache")}
    for command, shown in commands:
        command = re.sub("^vkrunner", lambda _: f"{shlex.quote(sys.executable)} -m vkrunner", command)
        command = command.replace("--driver lavapipe", f"--driver {shlex.quote(driver)}")
        run = subprocess.run(
            command, shell=True, cwd=tmp_path, env=environment, capture_output=True, text=True
        )
        pattern = ".*".join(map(re.escape, re.split(r"(?m)^\.\.\.\n|\.\.\.", shown)))
        assert re.fullmatch(pattern, run.stdout, re.DOTALL), f"{command}\n{run.stdout}{run.stderr}"
        assert run.returncode == bool(re.search(r"^(Fail|Error) ", shown, re.MULTILINE)), run.stderr
