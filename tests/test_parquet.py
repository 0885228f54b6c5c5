"""GeoParquet, read by pyarrow, GeoPandas and DuckDB, against the CSV. SWARMTRACK names the binary."""

import io
import json
import os
import subprocess

import duckdb
import geopandas
import pyarrow
import pyarrow.csv
import pyarrow.parquet
import pytest
from serving import serve

FIELDS = "climb_mps,group,leader,shape,color,flockable,drag_relief,mode,battery_pct"
MISSION = {
    "origin": {"lat": 1.3521, "lon": 103.8198},
    "start_time": "2027-01-01T00:00:00Z",
    "duration_s": 20,
    "sample_hz": 3,
    "flocks": [{"name": "a", "size": 2, "ids": ["鳥 <&> طائر", 'x,"y"'], "leader": True}, {"name": "b", "size": 3}],
}
OMITTED = ["time", "drone", "flock", "alt_m", "speed_mps", "course_deg", "mode", "leader", "group"]
FAULTS = [{"kind": "missing_field", "field": name, "probability": 0.2} for name in OMITTED] + [
    {"kind": "delay", "min_s": 0, "max_s": 2},
    {"kind": "swap_lat_lon", "probability": 0.1},
    {"kind": "clock_skew", "offset_s": 3.5},
]
SECTORS = {"sectors": 2, "airspace": {"radius_m": 3000}, "flocks": [{"size": 3, "copies": 6}]}


def run(*arguments, mission=MISSION, folder=None, succeeds=True):
    command = [os.environ["SWARMTRACK"], *arguments]
    done = subprocess.run(command, input=json.dumps(mission).encode(), capture_output=True, cwd=folder)
    assert (done.returncode == 0) == succeeds, done.stderr.decode()
    return done


def generate(*flags, mission=MISSION):
    return io.BytesIO(run("generate", "-", *flags, mission=mission).stdout)


@pytest.mark.parametrize(
    ("changes", "flags"),
    [
        ({}, []),
        ({}, ["--fields", FIELDS, "--decimals", "9", "--altitude", "msl"]),
        ({"faults": FAULTS}, ["--fields", FIELDS]),
        ({}, ["--per", "flock", "--fields", "mode", "--flock", "b"]),
        ({}, ["--crs", "EPSG:3414"]),
        (SECTORS, []),
        ({"flocks": []}, []),
    ],
)
def test_it_holds_the_values_of_the_csv_and_their_points(changes, flags):
    file = generate("--format", "parquet", *flags, mission=MISSION | changes)
    table = pyarrow.parquet.read_table(file).drop_columns("geometry")
    types = pyarrow.csv.ConvertOptions(column_types=table.schema, strings_can_be_null=True)
    text = pyarrow.csv.read_csv(generate("--format", "csv", *flags, mission=MISSION | changes), convert_options=types)
    assert table.equals(text)
    assert [table[name].null_count > 0 for name in OMITTED if "faults" in changes] in ([], [True] * len(OMITTED))

    frame = geopandas.read_parquet(file)
    is_projected = "--crs" in flags
    assert frame.crs.to_string() == ("EPSG:3414" if is_projected else "OGC:CRS84")
    for axis, name in zip("xyz", ["x", "y", "alt_m"] if is_projected else ["lon", "lat", "alt_m"], strict=True):
        assert getattr(frame.geometry, axis).equals(frame[name])
    declared = json.loads(pyarrow.parquet.read_metadata(file).metadata[b"geo"])["columns"]["geometry"]
    assert set(declared["geometry_types"]) == {"Point Z" if has_z else "Point" for has_z in frame.has_z}


def test_duckdb_reads_its_types_and_row_groups_and_threads_change_no_byte(tmp_path):
    mission = MISSION | {"duration_s": 30, "sample_hz": 10, "flocks": [{"size": 10, "copies": 100}]}
    run("generate", "-", "-o", "a.parquet", "--fields", "leader", "--threads", "2", mission=mission, folder=tmp_path)
    path = tmp_path / "a.parquet"
    alone = generate("--format", "parquet", "--fields", "leader", "--threads", "1", mission=mission)
    assert path.read_bytes() == alone.getvalue()
    assert pyarrow.parquet.read_metadata(path).num_row_groups == 3
    reports = duckdb.connect(config={"autoinstall_known_extensions": False}).read_parquet(str(path))
    types = dict(zip(reports.columns, map(str, reports.types), strict=True))
    expected = ["TIMESTAMP WITH TIME ZONE", "BIGINT", "VARCHAR", "DOUBLE", "BOOLEAN"]
    assert [types[name] for name in ("time", "seq", "drone", "lat", "leader")] == expected
    summary = reports.aggregate("count(geometry), count(distinct drone), epoch(max(time) - min(time))")
    assert summary.fetchall() == [(301_000, 1000, 30)]
    foreseen = json.loads(run("check", "-", "--format", "parquet", mission=mission).stdout)["cost"]["bytes"]
    assert 0.5 < foreseen / path.stat().st_size < 2


def test_the_server_writes_the_same_file_or_says_why_not(tmp_path):
    with serve(tmp_path) as server:
        answer = server.call("POST", "/v1/tracks", MISSION, {"Accept": "application/vnd.apache.parquet"})
        assert answer.body == generate("--format", "parquet").getvalue()
        for path, field, reason in [
            ("/v1/jobs?format=parquet", "format", "sectors are joined"),
            ("/v1/tracks?format=parquet&max_waypoints=5", "max_waypoints", "only lines are thinned"),
            ("/v1/tracks?format=parquet&geometry=lines", "geometry", "always holds points"),
        ]:
            (error,) = server.call("POST", path, MISSION).json()["errors"]
            assert error["path"] == field and reason in error["message"]


def test_what_cannot_take_parquet_says_so(tmp_path):
    run("generate", "-", "-o", "a.parquet", "--events", "key.json", folder=tmp_path)
    zoned = MISSION | {"zones": [{"area": {"file": "a.parquet"}}]}
    for command, mission, reason in [
        ("feed - --to - --payload parquet", MISSION, "readable only as a whole file"),
        ("score key.json --tracks a.parquet", MISSION, "is Parquet; export it as CSV"),
        ("check -", zoned, "is Parquet; save its zones as GeoJSON"),
    ]:
        assert reason in run(*command.split(), mission=mission, folder=tmp_path, succeeds=False).stderr.decode()


@pytest.mark.parametrize(
    ("flags", "warning"),
    [
        ("-o a.gpx", "does not write .gpx, so a.gpx will hold plain geojson"),
        ("-o a.XLSX --format csv", "does not write .xlsx, so a.XLSX will hold plain csv"),
        ("-o a.csv.gz", "pipe standard output to a compressor"),
        ("-o a.csv --events key.csv", "an answer key is one JSON document, not .csv"),
        ("-o a.GeoJSON --events key.json", ""),
        ("-o a.xml --format kml", ""),
        ("-o run.2", ""),
        ("-o a.out", ""),
        ("-o tracks", ""),
    ],
)
def test_a_name_that_promises_another_format_is_warned_of(flags, warning, tmp_path):
    said = run("generate", "-", *flags.split(), folder=tmp_path).stderr.decode()
    assert warning in said and bool(warning) == bool(said)
