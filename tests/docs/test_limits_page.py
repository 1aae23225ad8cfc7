import math
import re

from harness.environment import ROOT

UNITS = {"kib": 1 << 10, "mib": 1 << 20, "gib": 1 << 30, "bytes": 1, "s": 1}


def amount(text):
    """Reads both `64 * kib` and `64 KiB`."""
    return math.prod(UNITS.get(word) or int(word) for word in re.findall(r"\w+", re.sub("[',]", "", text.lower())))


def test_the_page_gives_every_limit_as_the_code_has_it():
    code = re.findall(r"constexpr \S+ (\w+) = (.*);", (ROOT / "src/base/limits.h").read_text())
    page = re.findall(r"\| ([^|]*) \| `(\w+)` \|$", (ROOT / "docs/limits.md").read_text(), re.MULTILINE)
    limits = {name: amount(value) for name, value in code if name not in UNITS}
    assert limits["header_bytes"] == 65_536
    assert {name: amount(value) for value, name in page} == limits
