"""Apache Iceberg's REST Compatibility Kit, with every request signed."""

import subprocess
from xml.etree import ElementTree

from harness.java import QUICK_START, java_command
from harness.spark import catalog_properties

SUITES = ["RESTCompatibilityKitCatalogTests", "RESTCompatibilityKitViewCatalogTests"]

# These have the table or view keep its metadata in a local folder, whatever the kit is told about locations.
NEED_A_LOCAL_PATH = {
    "createViewWithCustomMetadataLocation",
    "testCompleteCreateOrReplaceTransactionReplace",
    "testCompleteReplaceTransaction",
}


def run_kit(server, reports):
    settings = catalog_properties(server) | {
        "rck.local": "false",
        "rck.requires-namespace-create": "true",
        "rck.overrides-requested-location": "true",
    }
    # The kit makes its own RESTCatalog.
    del settings["catalog-impl"]
    command = java_command(
        "kit",
        "org.junit.platform.console.ConsoleLauncher",
        "execute",
        *(f"--select-class=org.apache.iceberg.rest.{suite}" for suite in SUITES),
        f"--reports-dir={reports}",
        "--details=none",
        options=[*QUICK_START, *(f"-D{name}={value}" for name, value in settings.items())],
    )
    result = subprocess.run(command, capture_output=True, text=True)
    report = reports / "TEST-junit-jupiter.xml"
    assert report.exists(), result.stdout + result.stderr
    return ElementTree.parse(report).findall("testcase")


def test_all_pass_but_those_that_need_a_local_path(own_server, tmp_path):
    ran = [case for case in run_kit(own_server, tmp_path) if case.find("skipped") is None]
    failures = {
        case.get("name").partition("(")[0]: problem.text
        for case in ran
        for problem in [*case.findall("failure"), *case.findall("error")]
    }
    unexpected = [f"{name}: {text[:1500]}" for name, text in failures.items() if name not in NEED_A_LOCAL_PATH]
    assert not unexpected, "\n\n".join(unexpected)
    assert failures.keys() == NEED_A_LOCAL_PATH
    assert len(ran) == 141
