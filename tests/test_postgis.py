"""Follows the guide to grading, word for word, against a real PostGIS. SWARMTRACK names the binary."""

import json
import os
import re
import shutil
import subprocess
import tempfile
from pathlib import Path

import pytest
from serving import ROOT, TIMEOUT_S


@pytest.fixture
def database():
    """The variables that lead to a new server. It listens only on a socket in a folder of its own."""
    programs = max(Path("/usr/lib/postgresql").glob("*/bin"), default=None) or Path(shutil.which("initdb")).parent
    # PostgreSQL refuses to run as root, and another user cannot enter pytest's folders.
    user = "postgres" if os.geteuid() == 0 else None
    with tempfile.TemporaryDirectory() as folder:
        if user:
            shutil.chown(folder, user)

        def run(program, *arguments):
            command = [programs / program, "--pgdata", f"{folder}/data", *arguments]
            subprocess.run(command, user=user, cwd=folder, stdout=subprocess.DEVNULL, check=True, timeout=TIMEOUT_S)

        run("initdb", "--username", "tester", "--auth", "trust", "--no-sync")
        run("pg_ctl", "start", "--log", f"{folder}/log", "-o", f"-c listen_addresses= -c fsync=off -k {folder}")
        try:
            yield {"PGHOST": folder, "PGUSER": "tester", "PGDATABASE": "postgres"}
        finally:
            run("pg_ctl", "stop", "--mode", "immediate")


def test_the_guides_geofence_passes_and_then_fails_without_its_ceiling(database, tmp_path):
    (tmp_path / "swarmtrack").symlink_to(Path(os.environ["SWARMTRACK"]).resolve())
    environment = {"PATH": f"{tmp_path}:{os.environ['PATH']}", **database}
    guide, statuses = (ROOT / "docs/guides/score.md").read_text(), []
    for name, language, code in re.findall(r"(?:`(\S+)`:\s+)?```(\w+)\n(.*?)```", guide, re.DOTALL):
        if language == "sh":
            command = ["bash", "-e", "-o", "pipefail", "-c", code]
            statuses.append(subprocess.run(command, cwd=tmp_path, env=environment, timeout=TIMEOUT_S).returncode)
        else:
            (tmp_path / name).write_text(code)
    assert statuses == [0, 0, 3]

    score, failed = (json.loads((tmp_path / name).read_text()) for name in ["score.json", "failed.json"])
    assert score["warnings"] == [] and all(score["kinds"][it]["detected"] > 30 for it in ["zone_entered", "zone_left"])
    assert score["tracks"]["completeness"] == pytest.approx(0.9, abs=0.03)
    entries = [it for it in failed["false_alerts"] if it["kind"] == "zone_entered"]
    assert len(entries) > 10 and all(it["position"][2] > 75 for it in entries)
