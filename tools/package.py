"""`./dev package`: makes an archive of the release build that runs wherever it is unpacked, and prints its path."""

import json
import platform
import re
import shutil
import subprocess
import tempfile
from collections.abc import Iterable
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
DEV = (ROOT / ".dev").resolve()
TOOLCHAIN = DEV / "toolchain"
PROGRAMS = [ROOT / "build" / "release" / name for name in ("nilas", "nilas-worker")]


def output_of(*command: str | Path) -> str:
    return subprocess.check_output(command, text=True)


def libraries() -> dict[str, Path]:
    """By the names that they are loaded under. Those that the toolchain lacks are glibc's."""
    found = re.findall(r"(\S+) => (/.*) \(0x", output_of("ldd", *PROGRAMS))
    return {name: Path(path).resolve() for name, path in found if Path(path).resolve().is_relative_to(TOOLCHAIN)}


def add_binary(source: Path, target: Path) -> None:
    target.parent.mkdir(exist_ok=True)
    shutil.copy(source, target)
    subprocess.run(
        [TOOLCHAIN / "bin" / "patchelf", "--force-rpath", "--set-rpath", "$ORIGIN/../lib", target], check=True
    )


def add_licenses(bundled: Iterable[Path], folder: Path) -> None:
    """Of each package that a bundled library comes from, or that the programs were compiled with."""
    files = {str(path.relative_to(TOOLCHAIN)) for path in bundled} | {"include/CLI/CLI.hpp"}
    folder.mkdir()
    shutil.copy(DEV / "console" / "licenses.md", folder / "console.md")
    lines = []
    for record in sorted((TOOLCHAIN / "conda-meta").glob("*.json")):
        package = json.loads(record.read_text())
        if files.isdisjoint(package["files"]):
            continue
        lines.append(f"{package['name']} {package['version']}: {package.get('license')}\n")
        for texts in list((DEV / "cache").rglob(f"{record.stem}/info/licenses"))[:1]:
            shutil.copytree(texts, folder / package["name"])
    (folder / "index.txt").write_text("".join(lines))


def main() -> None:
    name = f"nilas-{output_of(PROGRAMS[0], '--version').split()[1]}-linux-{platform.machine()}"
    archive = ROOT / "build" / f"{name}.tar.gz"
    with tempfile.TemporaryDirectory() as parent:
        folder, bundled = Path(parent, name), libraries()
        shutil.copytree(ROOT / "packaging", folder)
        shutil.copytree(ROOT / "docs", folder / "docs")
        for file in ("README.md", "CHANGELOG.md", "LICENSE"):
            shutil.copy(ROOT / file, folder)
        for program in PROGRAMS:
            add_binary(program, folder / "bin" / program.name)
        for library, source in bundled.items():
            add_binary(source, folder / "lib" / library)
        add_licenses(bundled.values(), folder / "licenses")
        anonymous = ["--owner=0", "--group=0", "--numeric-owner", "--mode=go+rX,go-w"]
        subprocess.run(["tar", *anonymous, "-czf", archive, "-C", parent, name], check=True)
    print(archive)


if __name__ == "__main__":
    main()
