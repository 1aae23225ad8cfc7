"""The SQL is written once, so each statement of the source must also be PostgreSQL's."""

import json
import re
import subprocess

from harness.back_ends import psql
from harness.environment import ROOT

LITERAL = r'"(?:[^"\\\n]|\\.)*"'
# A call's first argument that is nothing but literals. Other statements are put together as the server runs.
STATEMENT = re.compile(rf'\(\s*((?="(?:SELECT|INSERT|UPDATE|DELETE|WITH) )(?:{LITERAL}\s*)+)[,)]')


def statements():
    for file in sorted((ROOT / "src").rglob("*.cpp")):
        for literals in STATEMENT.findall(file.read_text()):
            text = "".join(map(json.loads, re.findall(LITERAL, literals)))
            if not re.search(r"\{}|WHERE $|sqlite_|pragma_", text):
                # The server names each parameter's type. Here PostgreSQL infers it, and would take this one for text.
                yield re.sub(r"length\((\?\d+)\)", r"length(\1::bytea)", text).replace("?", "$")


def test_every_statement_can_be_prepared(start, installation):
    start()
    found, refused = list(statements()), {}
    for text in found:
        try:
            psql(installation["NILAS_CATALOG"], f"SET search_path = nilas; PREPARE it AS {text}")
        except subprocess.CalledProcessError as error:
            refused[text] = error.stderr
    assert len(found) > 100
    assert not refused, "\n".join(refused.values())
