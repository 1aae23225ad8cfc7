"""Spoils one place in a JSON request."""

import copy
from collections.abc import Iterator
from random import Random
from typing import Any

from oracle.reference import Json

ODD_VALUES = [None, -1, 0, 2**31 - 1, 2**31, 2**63, 1.5, "", "odd", True, [], {}]


def _places(value: Any) -> Iterator[tuple[Any, Any]]:
    for key in value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ():
        if key != "action":
            yield value, key
            yield from _places(value[key])


def damaged(random: Random, value: Json) -> Json:
    """A copy in which one field or element is missing, or has an odd value. It may still be valid."""
    result = copy.deepcopy(value)
    container, key = random.choice(list(_places(result)))
    if random.random() < 0.25:
        del container[key]
    else:
        container[key] = copy.deepcopy(random.choice(ODD_VALUES))
    return result
