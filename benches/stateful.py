"""A server with a state folder on loopback, which a benchmark stops and starts again."""

import json
import os
import re
import signal
import subprocess
import sys
import time
from pathlib import Path
from typing import Any

from soak_clients import HOST, Client


class StatefulServer:
    """It keeps `state` and `log` in its folder."""

    def __init__(self, binary: str, folder: Path, variables: dict[str, str]) -> None:
        self.command = [os.path.abspath(binary), "serve", "--listen", f"{HOST}:0", "--threads", "2", "--state", "state"]
        self.folder, self.variables = folder, variables
        self.start()

    def start(self) -> None:
        with open(self.folder / "log", "a") as log, open(self.folder / "log") as new_lines:
            new_lines.seek(0, os.SEEK_END)
            self.process = subprocess.Popen(self.command, cwd=self.folder, stderr=log, env=self.variables)
            text = ""
            while not (port := re.search(rf"{HOST}:(\d+) ", text)):
                if self.process.poll() is not None:
                    sys.exit(text + new_lines.read())
                time.sleep(0.01)
                text += new_lines.read()
        self.client = Client(int(port[1]), self.process.pid)

    def stop(self, how: signal.Signals = signal.SIGKILL) -> None:
        self.process.send_signal(how)
        self.process.wait(60)

    def restart(self, how: signal.Signals = signal.SIGKILL) -> float:
        """Returns the seconds from the start of the new process until every simulation is back."""
        self.stop(how)
        began = time.monotonic()
        self.start()
        self.wait_until_back()
        return time.monotonic() - began

    def wait_until_back(self) -> None:
        while "restoring" in self.ask("GET", "/v1/simulations"):
            time.sleep(0.05)

    def ask(self, method: str, path: str, body: object = None, status: int = 200) -> Any:
        return json.loads(self.client.call(method, path, body, status) or "null")

    def state_mb(self) -> float:
        """Files come and go while they are counted."""
        sizes = subprocess.run(["du", "-sb", self.folder / "state"], capture_output=True, check=False).stdout
        return int(sizes.split()[0]) / 1e6
