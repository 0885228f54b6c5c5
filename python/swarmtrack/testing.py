"""A swarmtrack server for tests. pytest finds the fixture `swarmtrack_server` here by itself."""

import os
import pathlib
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator

import pytest

_START_TIMEOUT_S = 60
_STOP_TIMEOUT_S = 30


class Server:
    """`swarmtrack serve` on a free port of loopback, until the end of a `with` block.

    `arguments` are more flags for `serve`, and `environment` holds its settings, such as `SWARMTRACK_TOKEN`. It
    inherits no such variable, so that a developer's own settings do not change the tests.
    """

    url: str
    """Such as `http://127.0.0.1:43125`, without a final slash."""

    def __init__(self, *arguments: str | os.PathLike[str], environment: dict[str, str] | None = None) -> None:
        inherited = {name: value for name, value in os.environ.items() if not name.startswith("SWARMTRACK_")}
        self._folder = tempfile.TemporaryDirectory(prefix="swarmtrack-server-")
        self._log_path = pathlib.Path(self._folder.name, "log")
        # A file, because a pipe that nobody reads would fill up.
        with self._log_path.open("wb") as log:
            self._process = subprocess.Popen(
                [sys.executable, "-m", "swarmtrack", "serve", "--listen", "127.0.0.1:0", *arguments],
                env=inherited | (environment or {}),
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
            )
        try:
            self.url = self._wait_for_url()
        except BaseException:
            self.stop()
            raise

    @property
    def log(self) -> str:
        """What it has logged so far."""
        return self._log_path.read_text(encoding="utf-8", errors="replace")

    def stop(self) -> None:
        """Ends the server and its simulations."""
        self._process.terminate()
        try:
            self._process.wait(_STOP_TIMEOUT_S)
        except subprocess.TimeoutExpired:
            self._process.kill()
            self._process.wait()
        self._folder.cleanup()

    def __enter__(self) -> "Server":
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()

    def _wait_for_url(self) -> str:
        deadline = time.monotonic() + _START_TIMEOUT_S
        while self._process.poll() is None and time.monotonic() < deadline:
            if found := re.search(r"listening on (http://127\.0\.0\.1:\d+) ", self.log):
                return found[1]
            time.sleep(0.01)
        raise RuntimeError(f"swarmtrack serve did not start; it logged:\n{self.log}")


@pytest.fixture
def swarmtrack_server() -> Iterator[Server]:
    """A server of this test's own, so that no test meets another's simulations. It has a `url`."""
    with Server() as server:
        yield server
