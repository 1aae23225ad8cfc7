import os
import subprocess

from harness.server import NILAS


def nilas(*arguments, cwd, **variables):
    """Runs the command with no server or key in its environment but for `variables`."""
    return subprocess.run(
        [NILAS, *map(str, arguments)], cwd=cwd, env=os.environ | variables, input="", capture_output=True, text=True
    )


def failure(server, *arguments, **options):
    """What a command that must fail prints. Nothing may go to standard output."""
    result = server.cli(*arguments, check=False, **options)
    assert (result.returncode != 0, result.stdout) == (True, ""), result.stderr
    return result.stderr


def names(server, *arguments, **options):
    return [item["name"] for item in server.cli_json(*arguments, **options)]
