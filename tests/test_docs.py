"""The manual's links resolve, its missions are valid, and its tutorial works. SWARMTRACK names the binary."""

import csv
import json
import math
import os
import re
import shlex
import shutil
import subprocess
import sys
import time
from collections import Counter
from contextlib import ExitStack, contextmanager
from pathlib import Path
from urllib.parse import unquote

import pytest
import yaml
from pyproj import Proj

ROOT = Path(__file__).resolve().parents[1]
NOT_OURS = {"target", "node_modules", ".git", ".venv"}
CODE_BLOCK = re.compile(r"^ *```(\w*)\n(.*?)^ *```$", re.MULTILINE | re.DOTALL)
TIMEOUT_S = 120


def markdown_files():
    for folder, subfolders, names in os.walk(ROOT):
        subfolders[:] = [name for name in subfolders if name not in NOT_OURS]
        yield from (Path(folder, name) for name in names if name.endswith(".md"))


PAGES = sorted(markdown_files())


def label(page):
    return str(page.relative_to(ROOT))


def read(page):
    return page.read_text(encoding="utf-8")


def prose(page):
    return CODE_BLOCK.sub("", read(page))


def links(page):
    """The file and the anchor (or "") of each relative link and image."""
    text = re.sub(r"`[^`\n]*`", "", prose(page))
    inline = re.findall(r"\]\(([^)\s]+)", text)
    by_reference = re.findall(r"^\[[^\]]+\]: +(\S+)", text, re.MULTILINE)
    for link in inline + by_reference:
        if not re.match(r"[a-z]+:", link):
            path, _, anchor = unquote(link).partition("#")
            yield (page.parent / path).resolve() if path else page, anchor


def anchors(page):
    """The anchors that GitHub gives a page's headings. It numbers those that repeat."""
    seen = Counter()
    for heading in re.findall(r"^#+ +(.+)$", prose(page), re.MULTILINE):
        slug = re.sub(r"[^\w\- ]", "", re.sub(r"\]\([^)]*\)", "", heading).lower()).replace(" ", "-")
        yield f"{slug}-{seen[slug]}" if seen[slug] else slug
        seen[slug] += 1


@pytest.mark.parametrize("page", PAGES, ids=label)
def test_every_link_resolves(page):
    broken = [
        f"{os.path.relpath(target, page.parent)}#{anchor}".rstrip("#")
        for target, anchor in links(page)
        if not target.exists() or (anchor and target.suffix == ".md" and anchor not in anchors(target))
    ]
    assert not broken


def test_every_page_is_reachable_from_the_readme():
    reached, waiting = set(), [ROOT / "README.md"]
    while waiting:
        page = waiting.pop()
        if page in PAGES and page not in reached:
            reached.add(page)
            waiting += [target for target, _ in links(page)]
    manual = {page for page in PAGES if page.is_relative_to(ROOT / "docs")}
    assert manual and not manual - reached


def complete_missions():
    """JSON and YAML blocks with an origin, and missions that a shell block posts with `-d`."""
    for page in PAGES:
        for number, (language, code) in enumerate(CODE_BLOCK.findall(read(page)), 1):
            texts = {"json": [code], "yaml": [code], "sh": re.findall(r"-d '(\{.*?\})'", code, re.DOTALL)}
            for text in texts.get(language, []):
                try:
                    document = yaml.safe_load(text)
                except yaml.YAMLError:
                    # Such as a list of messages. If it has an origin, it is a broken mission, and must fail the check.
                    document = dict.fromkeys(re.findall(r"\borigin\b", text))
                if isinstance(document, dict) and ("origin" in document or "lat" in document):
                    yield pytest.param(text, id=f"{label(page)} block {number}")


@pytest.mark.parametrize("mission", list(complete_missions()))
def test_every_complete_mission_is_valid(mission, tmp_path):
    # One page shows how a mission names its files, so the folder has a file for each name.
    square = [[103.83, 1.36], [103.831, 1.36], [103.831, 1.361], [103.83, 1.361], [103.83, 1.36]]
    (tmp_path / "reserves.geojson").write_text(json.dumps({"type": "Polygon", "coordinates": [square]}))
    (tmp_path / "flights.kml").write_text(
        "<kml><Placemark><name>North loop</name><LineString>"
        "<coordinates>103.82,1.353 103.82,1.356</coordinates></LineString></Placemark></kml>"
    )
    command = [Path(os.environ["SWARMTRACK"]).resolve(), "check", "-"]
    result = subprocess.run(command, input=mission.encode(), cwd=tmp_path, capture_output=True, timeout=TIMEOUT_S)
    assert result.returncode == 0, result.stderr.decode()


@contextmanager
def server(command, folder, environment):
    """Runs a `swarmtrack serve` command on a free loopback port, and gives its address."""
    log = folder / "server.log"
    arguments = [*shlex.split(command), "--listen", "127.0.0.1:0"]
    with log.open("w") as file, subprocess.Popen(arguments, cwd=folder, env=environment, stderr=file) as process:
        try:
            deadline = time.monotonic() + TIMEOUT_S
            while not (address := re.search(r"(127\.0\.0\.1:\d+)\D", read(log))):
                assert process.poll() is None and time.monotonic() < deadline, read(log)
                time.sleep(0.05)
            yield address[1]
        finally:
            process.kill()


@pytest.fixture(scope="module")
def tutorial(tmp_path_factory):
    """Follows the tutorial, changing only the server's address. Gives its folder and what each command printed."""
    folder, programs = tmp_path_factory.mktemp("tutorial"), tmp_path_factory.mktemp("programs")
    (programs / "swarmtrack").symlink_to(Path(os.environ["SWARMTRACK"]).resolve())
    environment = {name: value for name, value in os.environ.items() if not name.startswith("SWARMTRACK")}
    environment["PATH"] = os.pathsep.join([str(programs), str(Path(sys.executable).parent), os.environ["PATH"]])
    environment["no_proxy"] = "127.0.0.1"

    shutil.copy(ROOT / "config/missions/singapore.yaml", folder)
    text, address, printed = read(ROOT / "docs/tutorial.md"), None, {}
    with ExitStack() as stack:
        for block in CODE_BLOCK.finditer(text):
            language, code = block.groups()
            if "localhost:8080" in code:
                assert address, "the tutorial uses the server before it starts one"
                code = code.replace("localhost:8080", address)
            if language != "sh":
                name = re.search(r"this\s+as\s+`(.+)`:\s+\Z", text[: block.start()])
                assert name, f"the tutorial does not say where to save:\n{code}"
                (folder / name[1]).write_text(code, encoding="utf-8")
            elif code.startswith("swarmtrack serve"):
                address = stack.enter_context(server(code, folder, environment))
            else:
                for line in code.replace("\\\n", "").splitlines():
                    printed[line] = subprocess.check_output(
                        ["sh", "-c", line], cwd=folder, env=environment, text=True, timeout=TIMEOUT_S
                    )
    return folder, printed


def output_of(tutorial, words):
    (output,) = [output for command, output in tutorial[1].items() if words in command]
    return output


def saved_json(tutorial, name):
    return json.loads(read(tutorial[0] / name))


def east_and_north_m(lon, lat):
    return Proj(proj="aeqd", lat_0=1.3521, lon_0=103.8198, ellps="WGS84")(float(lon), float(lat))


def test_the_tutorials_origin_gives_25_tracks_of_two_minutes(tutorial):
    features = saved_json(tutorial, "roam.geojson")["features"]
    assert [len(feature["geometry"]["coordinates"]) for feature in features] == [121] * 25


def test_the_tutorials_flock_ends_at_its_last_waypoint(tutorial):
    rows = list(csv.DictReader(read(tutorial[0] / "route.csv").splitlines()))
    assert len(rows) == 10 * 121
    for row in rows[-10:]:
        assert math.dist((*east_and_north_m(row["lon"], row["lat"]), float(row["alt_m"])), (400, 300, 100)) < 40


def test_the_tutorials_waypoints_are_at_most_20_for_each_drone(tutorial):
    rows = list(csv.DictReader(read(tutorial[0] / "waypoints.csv").splitlines()))
    counts = Counter(row["drone"] for row in rows)
    assert len(counts) == 10 and all(3 <= count <= 20 for count in counts.values())
    assert float(rows[1]["leg_speed_mps"]) > 0


def test_the_tutorials_singapore_has_10000_flocks(tutorial):
    lines = saved_json(tutorial, "flocks.geojson")
    assert len({feature["id"] for feature in lines["features"]}) == 10_000
    assert round(lines["summary"]["drone_count"], -3) == 44_000


def test_only_the_tutorials_stray_enters_the_stadium(tutorial):
    assert json.loads(output_of(tutorial, "swarmtrack check"))["warnings"] == []
    events = [(it["kind"], it["drones"], round(it["t_s"])) for it in saved_json(tutorial, "key.json")["events"]]
    assert events == [("zone_entered", ["stray-1"], 20), ("zone_left", ["stray-1"], 30)]


def test_the_tutorials_simulation_is_read_and_commanded(tutorial):
    size = len(json.loads(output_of(tutorial, "/positions"))["features"])
    assert 3 <= size <= 9
    answer = json.loads(output_of(tutorial, "/commands"))
    assert (answer["type"], answer["drone_count"]) == ("ack", size)
    assert output_of(tutorial, "watch.py").count(" survey-1-1 [10") == 3
