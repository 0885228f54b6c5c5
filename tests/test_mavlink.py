"""Drones as MAVLink vehicles, commanded by MAVSDK and pymavlink on loopback. SWARMTRACK names the binary."""

import asyncio
import json
import math
import os
import random
import re
import signal
import statistics
import subprocess
import sys
from pathlib import Path

import pytest
from ground_station import GROUND_M, LAT, LON, NAN, Station, feeding, fleet, free_port, item, north
from mavsdk.asyncio import ComponentType, Configuration, Mavsdk
from mavsdk.asyncio.plugins.action import ActionAsync
from mavsdk.asyncio.plugins.mission_raw import MissionRawAsync
from mavsdk.asyncio.plugins.telemetry import TelemetryAsync
from mavsdk.plugins.mission_raw import MissionItem
from pymavlink.dialects.v20 import common as mavlink
from serving import ROOT, TIMEOUT_S, serve

ARM, TAKEOFF, START = mavlink.MAV_CMD_COMPONENT_ARM_DISARM, mavlink.MAV_CMD_NAV_TAKEOFF, mavlink.MAV_CMD_MISSION_START
ACCEPTED, DENIED, UNSUPPORTED = mavlink.MAV_RESULT_ACCEPTED, mavlink.MAV_RESULT_DENIED, mavlink.MAV_RESULT_UNSUPPORTED
SCHOOL = {"name": "école-" + "é" * 30, "area": {"center": {"east_m": 0, "north_m": 500}, "radius_m": 50}}


@pytest.fixture
def station():
    with Station() as opened:
        yield opened


def key_in(folder):
    return json.loads((folder / "key.json").read_text())


def verbs_in(folder):
    return [command["do"] for command in key_in(folder)["mission"]["commands"]]


def is_armed(heartbeat):
    return bool(heartbeat.base_mode & mavlink.MAV_MODE_FLAG_SAFETY_ARMED)


async def connect_and_fly(port):
    async with Mavsdk(Configuration.create_with_component_type(ComponentType.GROUND_STATION)) as sdk:
        await sdk.add_any_connection(f"udpin://127.0.0.1:{port}")
        await sortie(await sdk.first_autopilot(TIMEOUT_S))


async def sortie(vehicle):
    telemetry, action, missions = TelemetryAsync(vehicle), ActionAsync(vehicle), MissionRawAsync(vehicle)
    latest = {}

    async def follow(name, stream):
        async for latest[name] in stream:
            pass

    async def until(name, holds):
        while name not in latest or not holds(latest[name]):
            await asyncio.sleep(0.01)

    names = ["health", "position", "battery", "landed_state", "flight_mode", "armed"]
    streams = {name: getattr(telemetry, f"subscribe_{name}")() for name in names}
    streams["progress"] = missions.subscribe_mission_progress()
    followers = [asyncio.create_task(follow(*it)) for it in streams.items()]
    await until("health", lambda health: health.is_armable and health.is_home_position_ok)
    await until("battery", lambda battery: battery.remaining_percent == 100)
    await action.set_takeoff_altitude(35)
    await action.set_return_to_launch_altitude(70)
    await action.arm()
    await action.takeoff()
    await until("landed_state", lambda state: state.name == "IN_AIR")
    await until("position", lambda at: abs(at.absolute_altitude_m - GROUND_M - 35) < 0.5)
    await action.set_current_speed(14)
    await action.goto_location(north(100) / 1e7, LON, GROUND_M + 50, 0)
    await until(
        "position", lambda at: abs(at.latitude_deg * 1e7 - north(100)) < 200 and abs(at.relative_altitude_m - 50) < 1
    )
    items = [
        MissionItem(n, 6, 16, int(n == 0), 1, 0, 0, 0, 0, north(150 + 50 * n), int(LON * 1e7), 50, 0) for n in range(3)
    ]
    await missions.upload_mission(items)
    assert [it.x for it in await missions.download_mission()] == [it.x for it in items]
    await missions.start_mission()
    await until("progress", lambda progress: progress.current == progress.total == 3)
    await action.hold()
    await until("flight_mode", lambda mode: mode.name == "HOLD")
    await action.return_to_launch()
    await until("position", lambda at: at.relative_altitude_m > 68)
    assert latest["flight_mode"].name == "RETURN_TO_LAUNCH"
    await until("landed_state", lambda state: state.name == "ON_GROUND")
    await action.disarm()
    await until("armed", lambda armed: not armed)
    assert (latest["position"].latitude_deg, latest["position"].longitude_deg) == pytest.approx((LAT, LON), abs=1e-5)
    for follower in followers:
        follower.cancel()
    await asyncio.wait(followers)


@pytest.mark.parametrize(("autopilot", "waypoints"), [("px4", 3), ("ardupilot", 2)])
def test_mavsdk_flies_a_whole_sortie(tmp_path, autopilot, waypoints):
    port = free_port()
    with feeding(tmp_path, fleet(), f"udp://127.0.0.1:{port}", "--autopilot", autopilot, "--time-scale", 20):
        asyncio.run(asyncio.wait_for(connect_and_fly(port), TIMEOUT_S))
    assert verbs_in(tmp_path) == ["takeoff", "set", "goto", "route", "hold", "route"]
    assert len(key_in(tmp_path)["mission"]["commands"][3]["route"]) == waypoints


def test_the_guides_program_lands_its_three_vehicles(tmp_path):
    guide = (ROOT / "docs/guides/mavlink.md").read_text().replace("14550", str(free_port()))
    for name, code in re.findall(r"`(\S+)`:\s+```\w+\n(.*?)```", guide, re.DOTALL):
        (tmp_path / name).write_text(code)
    (tmp_path / "swarmtrack").symlink_to(Path(os.environ["SWARMTRACK"]).resolve())
    path = os.pathsep.join([str(tmp_path), str(Path(sys.executable).parent), os.environ["PATH"]])
    script = re.search(r"```sh\n(.*?)```", guide, re.DOTALL)[1]
    # `timeout` ends the feed too, if the program never does.
    command = ["timeout", str(TIMEOUT_S), "bash", "-c", script]
    done = subprocess.run(command, cwd=tmp_path, env={"PATH": path}, capture_output=True, text=True)
    assert (done.returncode, done.stdout.count("landed")) == (0, 3), done.stderr
    assert key_in(tmp_path)["summary"]["counts"]["landed"] == 3


def test_a_commanded_flight_replays_from_its_key_and_can_be_graded(tmp_path, station):
    with feeding(tmp_path, fleet(2, sample_hz=2), station.to, "--time-scale", 30):
        for system in [1, 2]:
            assert [station.command(ARM, 1, system=system), station.go_to(150, 40, system=system)] == [ACCEPTED] * 2
        station.expect("GLOBAL_POSITION_INT", lambda it: it.lat > north(100))
        assert station.command(mavlink.MAV_CMD_NAV_LAND) == ACCEPTED
        station.expect("EXTENDED_SYS_STATE", lambda it: it.landed_state == mavlink.MAV_LANDED_STATE_ON_GROUND)
    binary, mission = os.environ["SWARMTRACK"], json.dumps(key_in(tmp_path)["mission"])
    command = [binary, "generate", "-", "--format", "ndjson", "--geometry", "points", "--decimals", "9"]
    lines = subprocess.run(command, input=mission, capture_output=True, text=True, check=True).stdout.splitlines()
    replay = {(it["id"], it["properties"]["seq"]): it["geometry"]["coordinates"] for it in map(json.loads, lines)}
    for position in station.all("GLOBAL_POSITION_INT"):
        lon, lat, _ = replay[f"v-{position.get_srcSystem()}", position.time_boot_ms // 500]
        assert (position.lat, position.lon) == pytest.approx((lat * 1e7, lon * 1e7), abs=0.51)
    subprocess.run(
        [binary, "score", tmp_path / "key.json", "--alerts", "-", "--kinds", "zone_entered"], input=b"[]", check=True
    )


def test_an_upload_gets_through_a_link_that_loses_one_datagram_in_five(tmp_path, station):
    items = [item(seq, north_m=10 * seq) for seq in range(25)]
    with feeding(tmp_path, fleet(), station.to):
        station.expect("HEARTBEAT")
        dice = random.Random(3)
        station.loses = lambda: dice.random() < 0.2
        assert station.upload(items) == mavlink.MAV_MISSION_ACCEPTED
        station.loses = lambda: False
        # As if the ACK had been lost.
        station.send(items[-1])
        assert station.expect("MISSION_ACK").type == mavlink.MAV_MISSION_ACCEPTED
        assert [(it.seq, it.x, it.z) for it in station.download()] == [(it.seq, it.x, it.z) for it in items]


def test_a_mission_has_speeds_waits_and_a_return_and_goes_on_after_a_hold(tmp_path, station):
    items = [
        item(0, TAKEOFF, up_m=10),
        item(1, mavlink.MAV_CMD_DO_CHANGE_SPEED, first=1, second=7.3),
        item(2, first=5, north_m=100),
        item(3, 42_000),
        item(4, north_m=900),
        item(5, mavlink.MAV_CMD_NAV_RETURN_TO_LAUNCH),
    ]
    with feeding(tmp_path, fleet(), station.to, "--time-scale", 30):
        assert station.upload([item(0), item(1, mavlink.MAV_CMD_DO_JUMP)]) == mavlink.MAV_MISSION_UNSUPPORTED
        assert station.upload(items) == mavlink.MAV_MISSION_ACCEPTED
        assert [it.command for it in station.download()] == [it.command for it in items]
        assert [station.command(START), station.command(ARM, 1), station.command(START)] == [DENIED, ACCEPTED, ACCEPTED]
        station.expect("MISSION_ITEM_REACHED", lambda it: it.seq == 3)
        assert station.command(mavlink.MAV_CMD_DO_PAUSE_CONTINUE, 0) == ACCEPTED
        station.expect("MISSION_CURRENT", lambda it: (it.seq, it.mission_state) == (4, mavlink.MISSION_STATE_PAUSED))
        assert station.command(mavlink.MAV_CMD_DO_PAUSE_CONTINUE, 1) == ACCEPTED
        station.expect("HEARTBEAT", lambda it: not is_armed(it))
    assert [it.seq for it in station.all("MISSION_ITEM_REACHED")] == list(range(6))
    assert all(words in station.said() for words in ["command 177", "command 42000", "arm it first", "the floor, 30 m"])
    whole, hold, rest = key_in(tmp_path)["mission"]["commands"]
    stops = [(it["up_m"], it.get("speed_mps"), it.get("wait_s")) for it in whole["route"]]
    assert stops == [(30, None, None), (40, 7.3, 5), (40, 7.3, None)]
    assert (hold["do"], rest["route"], rest["at_end"]) == ("hold", whole["route"][2:], "return")


def test_refusals_give_their_reason_and_a_repeat_is_applied_once(tmp_path, station):
    with feeding(tmp_path, fleet(zones=[SCHOOL]), station.to):
        assert [station.command(TAKEOFF), station.command(42_428), station.command(ARM, 1)] == [
            DENIED,
            UNSUPPORTED,
            ACCEPTED,
        ]
        assert [station.command(TAKEOFF), station.command(TAKEOFF)] == [ACCEPTED] * 2
        assert [station.go_to(500, 50), station.go_to(100, 900), station.command(ARM, 0)] == [DENIED] * 3
        assert [station.go_to(100, 50), station.go_to(100, 50), station.go_to(90, 50), station.go_to(100, 50)] == [
            ACCEPTED
        ] * 4
        assert station.command(ARM, 0, 21196) == ACCEPTED
        assert station.go_to(50, 50) == DENIED
    assert SCHOOL["name"] in station.said().replace(" ", "") and "land it first" in station.said()
    assert station.all("HEARTBEAT")[-1].system_status == mavlink.MAV_STATE_EMERGENCY
    # The last goto reached the flight, where nobody heard it.
    assert verbs_in(tmp_path) == ["takeoff", "goto", "goto", "goto", "fail", "goto"]
    assert not {"COMMAND_LONG", "COMMAND_INT"} & {it.get_type() for it in station.heard}


def test_datagrams_from_another_peer_and_malformed_ones_are_counted_and_ignored(tmp_path, station):
    arming = mavlink.MAVLink_command_long_message(1, 1, ARM, 0, 1, 0, 0, 0, 0, 0, 0)
    with feeding(tmp_path, fleet(), station.to), Station() as stranger:
        station.expect("HEARTBEAT")
        stranger.peer = station.peer
        stranger.send(arming)
        for junk in [b"", b"hello", arming.pack(station.link)[:-1] + b"?"]:
            station.socket.sendto(junk, station.peer)
        assert station.command(mavlink.MAV_CMD_REQUEST_MESSAGE, mavlink.MAVLINK_MSG_ID_HEARTBEAT) == ACCEPTED
    assert not any(map(is_armed, station.all("HEARTBEAT")))
    assert "ignored 4 datagrams" in (tmp_path / "feed.log").read_text()


def test_ids_follow_the_missions_order_and_each_lot_has_the_next_port(tmp_path):
    late = {"name": "late", "size": 2, "start_s": 3, "airframe": "fixed_wing"}
    mission = fleet(2, commands=[{"at_s": 1, "do": "spawn", "flock": {"size": 1}}])
    mission["flocks"].insert(0, late)
    with Station() as first, Station(first.port + 1) as second:
        with feeding(tmp_path, mission, first.to, "--vehicles-per-port", 3, "--time-scale", 10):
            first.expect("HEARTBEAT", lambda it: it.get_srcSystem() == 2)
            assert second.command(ARM, 1, system=1) == ACCEPTED
        states = [
            {it.get_srcSystem(): (it.type, is_armed(it)) for it in each.all("HEARTBEAT")} for each in [first, second]
        ]
    wing, rotor = mavlink.MAV_TYPE_FIXED_WING, mavlink.MAV_TYPE_QUADROTOR
    assert states == [{1: (wing, True), 2: (wing, True), 3: (rotor, False)}, {1: (rotor, True), 2: (rotor, True)}]


def test_a_burst_of_commands_waits_until_the_feed_reads_it(tmp_path, station):
    # More than Linux's default buffer holds, and fewer than its default limit on the buffer allows.
    numbers = range(42_000, 42_400)
    with feeding(tmp_path, fleet(), station.to) as feed:
        station.expect("HEARTBEAT")
        feed.send_signal(signal.SIGSTOP)
        for number in numbers:
            station.send(mavlink.MAVLink_command_long_message(1, 1, number, 0, *[NAN] * 7))
        feed.send_signal(signal.SIGCONT)
        assert [station.expect("COMMAND_ACK").command for _ in numbers] == list(numbers)


def test_parameters_intervals_and_files(tmp_path, station):
    def set_parameter(name, value):
        station.send(mavlink.MAVLink_param_set_message(1, 1, name, value, mavlink.MAV_PARAM_TYPE_REAL32))
        return station.expect("PARAM_VALUE").param_value

    def positions_ms(count):
        return [station.expect("GLOBAL_POSITION_INT").time_boot_ms for _ in range(count)]

    with feeding(tmp_path, fleet(sample_hz=10), station.to, "--autopilot", "ardupilot", "--time-scale", 5):
        assert [set_parameter(b"WPNAV_SPEED", 650), set_parameter(b"MPC_XY_CRUISE", 99)] == [650, 6.5]
        assert set_parameter(b"RTL_ALT", 1e6) == 3000 and "ceiling" in station.said()
        station.send(mavlink.MAVLink_param_request_list_message(0, 0))
        assert [station.expect("PARAM_VALUE").param_index for _ in range(6)] == list(range(6))
        types = {it.param_id: it.param_type for it in station.all("PARAM_VALUE")}
        assert (types["RTL_ALT"], types["RTL_ALT_M"]) == (mavlink.MAV_PARAM_TYPE_INT32, mavlink.MAV_PARAM_TYPE_REAL32)
        assert (
            station.command(mavlink.MAV_CMD_SET_MESSAGE_INTERVAL, mavlink.MAVLINK_MSG_ID_GLOBAL_POSITION_INT, 5e5)
            == ACCEPTED
        )
        _, first, second = positions_ms(3)
        assert second - first == 500
        assert station.command(mavlink.MAV_CMD_SET_MESSAGE_INTERVAL, mavlink.MAVLINK_MSG_ID_ATTITUDE, -1) == ACCEPTED
        since = station.unread
        positions_ms(2)
        assert "ATTITUDE" not in {it.get_type() for it in station.heard[since:]}
        opening = [7, 0, 0, mavlink.MAV_FTP_OPCODE_OPENFILERO] + [0] * 247
        station.send(mavlink.MAVLink_file_transfer_protocol_message(0, 1, 1, opening))
        answer = station.expect("FILE_TRANSFER_PROTOCOL").payload
        assert (answer[0], answer[3], answer[12]) == (8, mavlink.MAV_FTP_OPCODE_NAK, mavlink.MAV_FTP_ERR_FILENOTFOUND)


def test_a_wing_banks_into_its_turn_and_noise_moves_a_parked_drone(tmp_path, station):
    circle = {"kind": "circle", "center": {"east_m": 0, "north_m": 400}, "radius_m": 200}
    mission = fleet(faults=[{"kind": "noise", "horizontal_m": 5, "select": {"flock": "v"}}], duration_s=200)
    mission["flocks"].append({"size": 1, "airframe": "fixed_wing", "speed_mps": 20, "pattern": circle})
    with feeding(tmp_path, mission, station.to, "--time-scale", 50) as feed:
        station.expect("GLOBAL_POSITION_INT", lambda it: it.time_boot_ms == 200_000)
        feed.wait(TIMEOUT_S)
    errors_m = [(it.lat - north(0)) / (north(1000) - north(0)) * 1000 for it in station.all("GLOBAL_POSITION_INT", 1)]
    assert statistics.stdev(errors_m) == pytest.approx(5, rel=0.2) and station.all("GPS_RAW_INT", 1)[0].h_acc == 5000
    before, after = station.all("ATTITUDE", 2)[50:52]
    turn_rad = math.remainder(after.yaw - before.yaw, math.tau)
    assert abs(turn_rad) == pytest.approx(20 / 200, rel=0.1) and after.yawspeed == pytest.approx(turn_rad, rel=0.2)
    assert after.roll == pytest.approx(math.atan(20 * turn_rad / 9.81), rel=0.2)


@pytest.fixture
def simulation(tmp_path, station):
    """Starts a server with a state folder, whose feed `station` goes to the station."""
    (tmp_path / "feeds.toml").write_text(f'[feeds.station]\nto = "{station.to}"\npayload = "mavlink"')
    settings = {"SWARMTRACK_CONFIG": str(tmp_path / "feeds.toml"), "SWARMTRACK_STATE": str(tmp_path / "state")}
    return lambda: serve(tmp_path, settings)


def test_a_paused_simulation_answers_and_a_restart_keeps_what_was_acknowledged(simulation, station):
    with simulation() as server:
        assert server.call("POST", "/v1/simulations?id=a&feed=station&paused=true", fleet()).status == 201
        assert station.expect("GLOBAL_POSITION_INT").alt == GROUND_M * 1000
        assert [station.command(ARM, 1), station.go_to(200, 60)] == [ACCEPTED] * 2
        assert all(is_armed(station.expect("HEARTBEAT")) for _ in range(2))
    with simulation() as server:
        server.call("PATCH", "/v1/simulations/a", {"paused": False, "time_scale": 50})
        station.expect("GLOBAL_POSITION_INT", lambda it: abs(it.lat - north(200)) < 200)
        assert station.command(mavlink.MAV_CMD_NAV_RETURN_TO_LAUNCH) == ACCEPTED
        commands = server.call("GET", "/v1/simulations/a/mission").json()["commands"]
        assert [it["do"] for it in commands] == ["goto", "return"]


FIRST = {"select": {"drones": ["v-1"]}}


@pytest.mark.parametrize(
    ("cut", "mend"),
    [
        ({"do": "fail", "what": "link", **FIRST}, {"do": "fail", "what": "link", "for_s": 0.1, **FIRST}),
        ({"do": "add", "fault": {"kind": "blackout", "name": "hill", **FIRST}}, {"do": "remove", "name": "hill"}),
    ],
)
def test_a_vehicle_without_a_link_is_silent_and_deaf(simulation, station, cut, mend):
    def command(body):
        """Returns once a frame after the command has been heard."""
        at_s = server.call("POST", "/v1/simulations/a/commands", body).json()["at_s"]
        station.expect("GLOBAL_POSITION_INT", lambda it: it.time_boot_ms > (at_s + 2) * 1000)

    with simulation() as server:
        server.call("POST", "/v1/simulations?id=a&feed=station&time_scale=10", fleet(2))
        command(cut)
        since = station.unread
        station.send(mavlink.MAVLink_command_long_message(0, 0, ARM, 0, 1, *[NAN] * 6))
        for _ in range(3):
            station.expect("HEARTBEAT")
        assert {it.get_srcSystem() for it in station.heard[since:]} == {2}
        command(mend)
        assert not is_armed(station.expect("HEARTBEAT", lambda it: it.get_srcSystem() == 1))
        assert server.call("GET", "/v1/simulations/a").json()["feeds"][0]["dropped"] == 0
