"""The set-up script's refusals, and the check on layers."""

import os
import runpy
import subprocess
from pathlib import Path

import pytest

from harness.environment import ROOT


def test_another_system_gets_advice(tmp_path):
    (tmp_path / "uname").write_text("#!/bin/sh\necho Darwin\n")
    (tmp_path / "uname").chmod(0o755)
    env = os.environ | {"PATH": f"{tmp_path}:{os.environ['PATH']}"}
    result = subprocess.run([ROOT / "dev", "serve"], env=env, capture_output=True, text=True)
    assert result.returncode == 1
    assert "WSL 2" in result.stderr


@pytest.mark.parametrize(
    ("arguments", "message"), [(["sreve"], "Usage: ./dev"), (["bench", "absent"], "name a benchmark")]
)
def test_a_mistyped_command_fails_with_help(arguments, message):
    result = subprocess.run([ROOT / "dev", *arguments], capture_output=True, text=True)
    assert result.returncode != 0
    assert message in result.stderr


@pytest.mark.parametrize(
    ("file", "include", "allowed"),
    [
        ("src/catalog/a.cpp", '"storage/b.h"', True),
        ("src/api/s3/a.h", '"api/b.h"', True),
        ("src/base/a.cpp", "<boost/json.hpp>", True),
        ("src/storage/a.cpp", '"catalog/b.h"', False),
        ("src/storage/a.cpp", "<catalog/b.h>", False),
        ("src/storage/a.cpp", '"base/../catalog/b.h"', False),
        ("src/http/a.cpp", '"iceberg/b.h"', False),
        ("src/cli/a.cpp", '"worker/b.h"', False),
        ("src/utils/a.cpp", "<string>", False),
    ],
)
def test_layers(tmp_path, monkeypatch, file, include, allowed):
    violations = runpy.run_path(str(ROOT / "tools" / "layers.py"))["violations"]
    monkeypatch.chdir(tmp_path)
    Path(file).parent.mkdir(parents=True)
    Path(file).write_text(f"#include {include}\n")
    assert len(list(violations([Path(file)]))) == (0 if allowed else 1)
