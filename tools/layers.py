"""Checks that each folder of src/ includes only itself and the layers above it."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path

LAYERS = [
    "base",
    "remote",
    "iceberg",
    "storage",
    "access",
    "catalog",
    "maintenance",
    "recovery",
    "http",
    "api",
    "migration",
    "cli",
]

ALLOWED = {layer: set(LAYERS[: index + 1]) for index, layer in enumerate(LAYERS)} | {
    # The HTTP layer knows nothing of Iceberg, the table format does no I/O, and the worker serves no requests.
    "http": {"base", "http"},
    "iceberg": {"base", "iceberg"},
    "worker": {*LAYERS[: LAYERS.index("recovery")], "worker"},
}

INCLUDE = re.compile(r'\s*#\s*include\s*(["<])([^">]+)')


def violations(files: Iterable[Path]) -> Iterator[str]:
    """`files` are relative to the checkout, which is the working folder."""
    for file in files:
        if file.parts[0] != "src":
            continue
        layer = file.parts[1]
        if layer not in ALLOWED:
            yield f"{file}: src/{layer} is not a layer; tools/layers.py lists them"
            continue
        for number, line in enumerate(file.read_text().splitlines(), start=1):
            if not (include := INCLUDE.match(line)):
                continue
            folder, *rest = include[2].split("/")
            is_ours = include[1] == '"' or folder in ALLOWED
            if is_ours and (folder not in ALLOWED[layer] or ".." in rest):
                allowed = ", ".join(name for name in ALLOWED if name in ALLOWED[layer])
                yield f"{file}:{number}: {layer} includes {include[2]}, but may include only from {allowed}"
