"""`./dev lint` and `./dev format`: lint.py check|format [PATH...], where the paths narrow the work."""

import json
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from layers import violations

ROOT = Path(__file__).resolve().parents[1]
CLANG = ROOT / ".dev" / "clang" / "bin"
VENV = ROOT / ".dev" / "venv" / "bin"
NODE = ROOT / ".dev" / "node" / "bin"
FOLDERS = ["bench", "console", "src", "tests", "tools"]
# GCC's warnings gate the build; Clang's differ, and only its checks count here. Precompiled headers must agree with
# each source on threads and optimisation.
ALWAYS = ["-w", "-pthread", "-O0"]


def find(paths: list[Path], *suffixes: str) -> list[Path]:
    return sorted(
        file
        for path in paths
        if path.parts[0] != "console"
        for file in [path, *path.rglob("*")]
        if file.suffix in suffixes
    )


def run(program: Path, options: list[str], files: list[Path]) -> bool:
    return not files or subprocess.run([program, *options, *files]).returncode == 0


def precompile_headers(folder: str) -> Path:
    """With the flags of the simplest target in `folder`, which the others only add to."""
    commands = json.loads(Path("build/lint/compile_commands.json").read_text())
    compiler, *flags = next(each["command"] for each in commands if f"/{folder}/" in each["file"]).split()
    output = ROOT / f"build/lint/{Path(folder).parts[0]}.pch"
    target = Path(compiler).name.removesuffix("-g++")
    options = [
        f"--target={target}",
        "-ccc-install-dir",
        str(Path(compiler).parent),
        *flags[: flags.index("-o")],
        *ALWAYS,
    ]
    header = ["-fpch-instantiate-templates", "-x", "c++-header", "tools/common_headers.h"]
    subprocess.run([CLANG / "clang++-22", *options, *header, "-o", output], check=True)
    return output


def tidy(source: Path, headers: Path) -> bool:
    extra = [f"--extra-arg={argument}" for argument in (*ALWAYS, "-include-pch", headers)]
    command: list[str | Path] = [CLANG / "clang-tidy", "--quiet", "-p", "build/lint", *extra, source]
    result = subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
    if result.returncode:
        print(result.stdout, end="", flush=True)
    return result.returncode == 0


def tidy_all(sources: list[Path]) -> bool:
    if not sources:
        return True
    headers = {"src": precompile_headers("src/catalog"), "tests": precompile_headers("tests/unit/base")}
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        return all(list(pool.map(lambda source: tidy(source, headers[source.parts[0]]), sources)))


def check_layers(files: list[Path]) -> bool:
    found = list(violations(files))
    for violation in found:
        print(violation, flush=True)
    return not found


def run_in_console(script: str) -> bool:
    env = os.environ | {"PATH": f"{NODE}:{os.environ['PATH']}"}
    return subprocess.run([NODE / "npm", "run", "--silent", script], cwd="console", env=env).returncode == 0


def check(cpp: list[Path], python: list[Path]) -> dict[str, bool]:
    typed = [file for file in python if file.parts[0] != "tests"]
    return {
        "clang-format": run(CLANG / "clang-format", ["--dry-run", "--Werror"], cpp),
        "ruff format": run(VENV / "ruff", ["format", "--quiet", "--diff"], python),
        "ruff check": run(VENV / "ruff", ["check", "--quiet"], python),
        "mypy": run(VENV / "mypy", ["--no-error-summary", "--follow-imports=silent"], typed),
        "layers": check_layers(cpp),
        "clang-tidy": tidy_all(find(cpp, ".cpp")),
    }


def reformat(cpp: list[Path], python: list[Path]) -> dict[str, bool]:
    return {
        "clang-format": run(CLANG / "clang-format", ["-i"], cpp),
        "import order": run(VENV / "ruff", ["check", "--quiet", "--select", "I", "--fix"], python),
        "ruff format": run(VENV / "ruff", ["format", "--quiet"], python),
    }


def main(action: str, *chosen: str) -> None:
    paths = [Path(path).resolve(strict=True).relative_to(ROOT) for path in chosen] or list(map(Path, FOLDERS))
    os.chdir(ROOT)
    results = {"check": check, "format": reformat}[action](find(paths, ".cpp", ".h"), find(paths, ".py"))
    if any(path.parts[0] == "console" for path in paths):
        results["console"] = run_in_console({"check": "lint", "format": "format"}[action])
    if failed := [name for name, passed in results.items() if not passed]:
        sys.exit(f"failed: {', '.join(failed)}")


if __name__ == "__main__":
    main(*sys.argv[1:])
