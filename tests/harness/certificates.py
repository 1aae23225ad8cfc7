"""A private certificate authority, made with the toolchain's OpenSSL."""

import subprocess
from pathlib import Path

from harness.environment import DEV
from harness.java import JAVA_HOME, QUICK_START

OPENSSL = DEV / "toolchain" / "bin" / "openssl"
NEW_CERTIFICATE = ("req", "-x509", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-noenc", "-days", "2")


def _run(*command: str | Path) -> None:
    subprocess.run(command, check=True, capture_output=True)


class Authority:
    """Clients trust `certificate`. `chain` and `key` are a server's, for 127.0.0.1 and localhost."""

    def __init__(self, folder: Path) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        self.certificate = folder / "ca.pem"
        self.chain = folder / "chain.pem"
        self.key = folder / "key.pem"
        self._own_key = folder / "ca.key"
        _run(
            *(OPENSSL, *NEW_CERTIFICATE, "-subj", "/CN=Nilas test authority", "-addext", "keyUsage=keyCertSign"),
            *("-keyout", self._own_key, "-out", self.certificate),
        )
        self.issue("first")

    def issue(self, common_name: str) -> None:
        """Writes a new `chain` and `key` over the old."""
        _run(
            *(OPENSSL, *NEW_CERTIFICATE, "-subj", f"/CN={common_name}", "-CA", self.certificate),
            *("-CAkey", self._own_key, "-keyout", self.key, "-out", self.chain),
            *("-addext", "subjectAltName=IP:127.0.0.1,DNS:localhost", "-addext", "basicConstraints=CA:false"),
        )

    def java_options(self) -> str:
        """Makes a trust store that holds this authority, and returns the options that lead a JVM to it."""
        store = self.certificate.with_suffix(".p12")
        keytool = [str(JAVA_HOME / "bin" / "keytool"), *(f"-J{option}" for option in QUICK_START)]
        _run(
            *keytool,
            *("-importcert", "-noprompt", "-alias", "nilas"),
            *("-file", self.certificate, "-keystore", store, "-storepass", "changeit"),
        )
        return f"-Djavax.net.ssl.trustStore={store} -Djavax.net.ssl.trustStorePassword=changeit"
