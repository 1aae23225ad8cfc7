"""`./dev syncs`: takes out each sync of the source in turn, and shows the crash test that then fails."""

import itertools
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
COPY = ROOT / "build" / "syncs"
CALL = r"(?<= )(?:[\w.>-]|\(\w*\))*\bsync(?:_contents|_file_system)?\([^;\n]*\)(?=;)"
# SQLite syncs its log at each commit from FULL up, and its file at each checkpoint from NORMAL up.
WEAKER = {
    '"PRAGMA synchronous = FULL"': '"PRAGMA synchronous = NORMAL"',
    '"PRAGMA synchronous = NORMAL"': '"PRAGMA synchronous = OFF"',
}
# These write a folder of the user's, which the crash tests do not model.
EXPORT = [ROOT / "src/cli/export.cpp", ROOT / "src/migration/files.cpp"]
SYNC = re.compile("|".join([CALL, *WEAKER]))


def make_switchable(source: Path, sites: list[str]) -> str:
    """The file's text, in which the variable WITHOUT_N takes out the sync that is item N of `sites`."""
    text = source.read_text()

    def switch(found: re.Match[str]) -> str:
        sites.append(f"{source.relative_to(ROOT)}:{text.count('\n', 0, found.start()) + 1} {found[0]}")
        return f'(std::getenv("WITHOUT_{len(sites) - 1}") ? {WEAKER.get(found[0], "void()")} : {found[0]})'

    return SYNC.sub(switch, text)


def build_copy() -> list[str]:
    sites: list[str] = []
    shutil.copytree(
        ROOT,
        COPY,
        ignore=shutil.ignore_patterns("build", ".dev", ".git", ".*_cache", "nilas-data", "node_modules"),
        dirs_exist_ok=True,
    )
    if not (COPY / ".dev").exists():
        (COPY / ".dev").symlink_to(ROOT / ".dev")
    for source in sorted((ROOT / "src").rglob("*.cpp")):
        if source not in EXPORT and SYNC.search(source.read_text()):
            (COPY / source.relative_to(ROOT)).write_text(make_switchable(source, sites))
    subprocess.run([COPY / "dev", "build", "crash_tests"], check=True, stdout=sys.stderr)
    return sites


def first_failure(number: int) -> str | None:
    # A sample of each test's points finds most, and the quickest tests go first.
    groups = ("InstallCatalog.*", "ObjectStore/*", "*FirstStart*", "*Backup", "*Recovery*", "Catalog/*-*Backup")
    for stride, tests in itertools.product(("1000", "1"), groups):
        command = [str(COPY / "build/release/crash_tests"), f"--gtest_filter={tests}", "--gtest_fail_fast"]
        env = os.environ | {f"WITHOUT_{number}": "1", "CRASH_STRIDE": stride}
        output = subprocess.run(command, env=env, capture_output=True, text=True)
        if failed := re.search(r"\[  FAILED  \] (\S*\w)", output.stdout):
            return failed[1]
    return None


def main() -> None:
    unnoticed = 0
    sites = build_copy()
    if failure := first_failure(len(sites)):
        sys.exit(f"{failure} fails with every sync in place")
    for number, site in enumerate(sites):
        failure = first_failure(number)
        print(f"{site}\n    {failure or 'NO TEST FAILS'}", flush=True)
        unnoticed += failure is None
    if unnoticed:
        sys.exit(f"{unnoticed} syncs can be taken out unnoticed")


if __name__ == "__main__":
    main()
