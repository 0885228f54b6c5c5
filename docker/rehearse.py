#!/usr/bin/env python3
"""Runs the Dockerfile's last stage with no container engine, in a bare Debian root. Needs root on Linux.

    debootstrap --variant=minbase --include=libsqlite3-0 bookworm /var/tmp/bare
    docker/rehearse.py /var/tmp/bare target/release/swarmtrack

The stage's files are copied into that root. Its command runs as its user and as PID 1, on a read-only
root with a temporary /tmp, and listens on loopback.
"""

import argparse
import json
import os
import shutil
import signal
import socket
import subprocess
import sys
import time
from pathlib import Path
from urllib.request import ProxyHandler, build_opener

REPOSITORY = Path(__file__).resolve().parent.parent

# The mounts exist only in the namespace, and end with it.
ENTER = """root=$1 user=$2; shift 2
mount --bind "$root" "$root" && mount -o remount,bind,ro "$root" && mount -t tmpfs tmpfs "$root/tmp" &&
exec chroot --userspec="$user" --groups= "$root" "$@"
"""


def last_stage() -> list[tuple[str, str]]:
    text = (REPOSITORY / "docker/Dockerfile").read_text().replace("\\\n", " ")
    lines = text.rpartition("\nFROM ")[2].splitlines()[1:]
    return [(line.split()[0], line.partition(" ")[2]) for line in lines if line[:1].isupper()]


def copy(words: list[str], root: Path, binary: Path) -> None:
    *names, place = words
    target = root / place.lstrip("/")
    (target if place.endswith("/") else target.parent).mkdir(parents=True, exist_ok=True)
    for source in [binary] if names[0].startswith("--from") else [REPOSITORY / name for name in names]:
        if source.is_dir():
            shutil.copytree(source, target, dirs_exist_ok=True)
        else:
            shutil.copy(source, target)


def check(holds: bool, promise: str) -> None:
    if not holds:
        sys.exit(f"FAILED: {promise}")
    print(f"ok: {promise}", flush=True)


def rehearse(root: Path, binary: Path) -> None:
    environment = {"PATH": "/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"}
    for instruction, rest in last_stage():
        if instruction == "COPY":
            copy(rest.split(), root, binary)
        elif instruction == "ENV":
            environment.update(pair.partition("=")[::2] for pair in rest.split())
    stage = dict(last_stage())
    enter = ["unshare", "--mount", "--pid", "--fork", "--kill-child", "sh", "-c", ENTER, "sh", str(root), stage["USER"]]
    command = enter + json.loads(stage["ENTRYPOINT"]) + json.loads(stage["CMD"])
    health = enter + json.loads(stage["HEALTHCHECK"].partition("CMD")[2])

    def status(words: list[str]) -> int:
        return subprocess.run(words, env=environment, capture_output=True, timeout=30, check=False).returncode

    check(status([*enter, "touch", "/tmp/file"]) == 0, "/tmp is writable")
    check(status([*enter, "touch", "/var/tmp/file"]) != 0, "the root is not")
    check(status(command) == 2, "it does not start without a decision on access")

    with socket.create_server(("127.0.0.1", 0)) as free:
        address = f"127.0.0.1:{free.getsockname()[1]}"
    environment["SWARMTRACK_LISTEN"] = address
    check(status(health) == 1, "the health check fails before it starts")
    outer = subprocess.Popen(command, env=environment)
    try:
        deadline = time.monotonic() + 20
        while status(health) != 0 and time.monotonic() < deadline:
            time.sleep(0.1)
        check(status(health) == 0, "the health check passes")
        # One track this long waits in a temporary file.
        url = f"http://{address}/v1/tracks?lat=1&lon=2&drones=1&duration_s=4000&sample_hz=50&altitude=msl"
        tracks = json.load(build_opener(ProxyHandler({})).open(url, timeout=60))
        check(tracks["summary"]["position_count"] == 200_001, "it serves tracks that need /tmp and the geoid")

        pid = int(Path(f"/proc/{outer.pid}/task/{outer.pid}/children").read_text())
        facts = dict(line.split(":", 1) for line in Path(f"/proc/{pid}/status").read_text().splitlines())
        check(facts["NSpid"].split()[-1] == "1" and "0" not in facts["Uid"].split(), "it is PID 1, and not root")
        os.kill(pid, signal.SIGTERM)
        check(outer.wait(timeout=8) == 0, "SIGTERM stops it with status 0")
    finally:
        outer.kill()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("root", type=Path, help="a bare Debian root, which is written to")
    parser.add_argument("binary", type=Path, help="swarmtrack, built for that Debian")
    arguments = parser.parse_args()
    rehearse(arguments.root.resolve(), arguments.binary)
