import assert from "node:assert/strict";
import { once } from "node:events";
import { connect, createServer } from "node:net";
import { after, before, test } from "node:test";
import { LiveSocket, Refusal } from "swarmtrack-client";
import WebSocket from "ws";
import { startServer, until } from "./server.js";

const token = "a-token-of-the-test";
const FLOCKS = [
  { name: "a", size: 2, ids: ["first", "second"] },
  { name: "b", size: 30, copies: 2 },
];

let server;
before(async () => (server = await startServer({ SWARMTRACK_TOKEN: token })));
after(() => server?.stop());

const range = (from, to, step = 1) =>
  Array.from({ length: Math.floor((to - from) / step) + 1 }, (_, n) => from + n * step);
const numbers = (frames) => frames.map(({ frame }) => frame);

/** Starts a paused simulation. */
async function simulate(t, fields, host = server) {
  const mission = { lat: 1.3521, lon: 103.8198, flocks: FLOCKS, ...fields };
  const { links } = await host.ask("/v1/simulations?paused=true&time_scale=20", mission);
  t.after(() => host === server && host.ask(links.self, undefined, "DELETE"));
  const pace = (change) => host.ask(links.self, change, "PATCH");
  const flyTo = async (frame) => {
    await pace({ paused: false });
    await until(`frame ${frame}`, async () => (await host.ask(links.self)).frame >= frame);
    return (await pace({ paused: true })).frame;
  };
  return { ...links, pace, flyTo };
}

/** Opens a socket, and gathers all that it delivers. */
function read(t, url, options) {
  const seen = { frames: [], events: [], connections: [] };
  seen.socket = new LiveSocket(url, {
    WebSocket,
    token,
    onFrame: (frame) => seen.frames.push(frame),
    onEvent: (event) => seen.events.push(event),
    onConnection: (isConnected) => seen.connections.push(isConnected),
    onEnd: (...end) => (seen.end = end),
    ...options,
  });
  seen.frame = (number) => until(`frame ${number}`, () => seen.frames.at(-1)?.frame >= number);
  seen.ended = () => until("the end", () => seen.end);
  t.after(() => seen.socket.close());
  return seen;
}

/** A relay to the server, which can lose what the server sends and break its connections. */
async function startRelay(t, host = server) {
  const sockets = [];
  const relay = { isDown: false, losesAnswers: false };
  relay.cut = () => sockets.splice(0).forEach((socket) => socket.destroy());
  const listener = createServer((client) => {
    if (relay.isDown) return client.destroy();
    const upstream = connect(new URL(host.url).port, "127.0.0.1");
    client.pipe(upstream);
    upstream.on("data", (data) => relay.losesAnswers || client.write(data));
    upstream.on("close", () => client.end());
    for (const socket of [client, upstream]) sockets.push(socket.on("error", () => undefined));
  }).listen(0, "127.0.0.1");
  await once(listener, "listening");
  t.after(() => (relay.cut(), listener.close()));
  return Object.assign(relay, { url: `http://127.0.0.1:${listener.address().port}` });
}

test("chunks of frames and of events are joined", async (t) => {
  const simulation = await simulate(t, { duration_s: 2, flocks: [{ size: 200 }] });
  const parameters = { max_bytes: 1000, events: true };
  const seen = read(t, server.url + simulation.live, { parameters });
  await seen.frame(0);
  assert.deepEqual(seen.frames[0].features, (await server.ask(simulation.positions)).features);
  await simulation.pace({ paused: false });
  assert.equal((await seen.ended())[0], "finished");
  assert.deepEqual(numbers(seen.frames), [0, 1, 2]);
  const { events } = await server.ask(simulation.events);
  assert.ok(events.some(({ drones }) => drones.length === 200));
  assert.deepEqual(
    seen.events,
    events.map((event) => ({ type: "event", ...event })),
  );
});

test("binary frames hold what GeoJSON does, also with faults", async (t) => {
  const simulation = await simulate(t, { faults: [{ kind: "delay", min_s: 0, max_s: 3 }] });
  await simulation.flyTo(4);
  const options = { encoding: "binary", parameters: { max_bytes: 1000 } };
  const { socket, frames } = read(t, server.url + simulation.live, options);
  const frame = await until("a frame", () => frames[0]);
  const { features } = await server.ask(`${simulation.positions}?decimals=9&fields=group`);
  assert.ok(frame.chunks.length > 1);
  assert.equal(frame.count, features.length);
  for (const chunk of frame.chunks) {
    for (let row = 0; row < chunk.count; row++) {
      const { id, geometry, properties } = features.shift();
      assert.equal(socket.names.drone(chunk.flock[row], chunk.number[row]), id);
      assert.equal(socket.names.flock(chunk.flock[row]), properties.flock);
      assert.ok(Math.abs(chunk.position[3 * row + 1] - geometry.coordinates[1]) < 1e-9);
      assert.ok(Math.abs(chunk.speed_mps[row] - properties.speed_mps) < 0.01);
      assert.equal(chunk.details.group[row], properties.group);
      assert.equal(chunk.faults.seq[row], properties.seq);
      assert.equal(chunk.faults.unix_ms[row], Date.parse(properties.time));
    }
  }
});

test("a paused map fills a new view, and a bad view or command changes nothing", async (t) => {
  const simulation = await simulate(t);
  const seen = read(t, server.url + simulation.live);
  await seen.frame(0);
  assert.equal((await seen.socket.setView({ per: "flock" })).from_frame, 1);
  const [view, command, ack] = await Promise.allSettled([
    seen.socket.setView({ flock: ["nobody"] }),
    seen.socket.command({ do: "goto" }),
    seen.socket.command({ do: "hold", select: { flock: "a" } }),
  ]);
  assert.ok(view.reason instanceof Refusal && command.reason instanceof Refusal);
  assert.match(view.reason.message, /view\.flock.*nobody/);
  assert.equal(ack.value.drone_count, 2);

  const ids = ({ features }) => features.map(({ id }) => id);
  assert.deepEqual(ids(await seen.socket.newestFrame()), ["a", "b-1", "b-2"]);
  await seen.frame(await simulation.flyTo(1));
  assert.equal(seen.frames[1].frame, 1);
  assert.deepEqual(ids(seen.frames[1]), ["a", "b-1", "b-2"]);
});

test("a break loses and repeats nothing, and keeps the view", async (t) => {
  const brief = range(1, 30).map((n) => ({ name: `brief${n}`, size: 1, end_s: n - 0.5 }));
  const simulation = await simulate(t, { flocks: [...FLOCKS, ...brief] });
  const relay = await startRelay(t);
  const seen = read(t, relay.url + simulation.live, { parameters: { events: true } });
  await seen.frame(0);
  await seen.socket.setView({ flock: "a", every: 2 });
  await simulation.flyTo(2);
  await seen.frame(2);

  relay.losesAnswers = true;
  const ack = seen.socket.command({ do: "hold" });
  const commands = async () => (await server.ask(simulation.mission)).commands;
  await until("the command to apply", async () => (await commands())?.length);
  const last = await simulation.flyTo(12);
  relay.cut();
  relay.losesAnswers = false;
  assert.equal((await ack).type, "ack");
  await seen.frame(last - 1);

  assert.equal((await commands()).length, 1);
  assert.deepEqual(seen.connections, [true, false, true]);
  assert.deepEqual(numbers(seen.frames), range(0, last, 2));
  assert.ok(seen.frames.slice(1).every((it) => it.features.length === 2 && it.skipped === 0));
  assert.ok(seen.events.length > 10);
  assert.deepEqual(
    seen.events.map(({ n }) => n),
    range(1, seen.events.length),
  );
});

test("frames lost in a long break are counted, or end a lossless socket", async (t) => {
  const forgetful = await startServer({ SWARMTRACK_LIMITS_KEPT_POSITIONS: "100" });
  t.after(forgetful.stop);
  const simulation = await simulate(t, {}, forgetful);
  const relay = await startRelay(t, forgetful);
  const open = (parameters) => read(t, relay.url + simulation.live, { token: "", parameters });
  const [lossy, lossless] = [open({}), open({ lossless: true })];
  await Promise.all([lossy.frame(0), lossless.frame(0)]);
  relay.isDown = true;
  relay.cut();
  const last = await simulation.flyTo(10);
  relay.isDown = false;
  await lossy.frame(last);
  assert.deepEqual([numbers(lossy.frames), lossy.frames[1].skipped], [[0, last], last - 1]);
  assert.deepEqual(await lossless.ended(), ["lost", "frame 1 is no longer kept"]);
});

test("a simulation that started over is gone, even if it has flown further", async (t) => {
  const relay = await startRelay(t);
  const start = () => server.ask("/v1/simulations?id=again&time_scale=100", { lat: 1, lon: 2 });
  const { links } = await start();
  const readers = ["geojson", "binary"].map((encoding) =>
    read(t, relay.url + links.live, { encoding }),
  );
  await Promise.all(readers.map((seen) => seen.frame(0)));
  relay.isDown = true;
  relay.cut();
  const { frame } = await server.ask(links.self, { paused: true }, "PATCH");
  await server.ask(links.self, undefined, "DELETE");
  await start();
  t.after(() => server.ask(links.self, undefined, "DELETE"));
  await until("later frames", async () => (await server.ask(links.self)).frame > frame);
  relay.isDown = false;
  for (const seen of readers) {
    assert.deepEqual(await seen.ended(), ["gone", "the simulation has started over"]);
  }
});

test("a socket that cannot open ends with the reason", async (t) => {
  const { live } = await simulate(t);
  const relay = Object.assign(await startRelay(t), { isDown: true });
  for (const [url, options, ending, reason] of [
    [`${server.url}/v1/simulations/none/live`, {}, "gone", /no simulation/],
    [server.url + live, { token: "not-the-token-at-all" }, "refused", /token/],
    [server.url + live, { view: { bbox: [0, 2, 1, 1] } }, "refused", /bbox.*south/],
    [relay.url + live, { retries: 1 }, "lost", /does not answer/],
  ]) {
    const seen = read(t, url, options);
    await assert.rejects(seen.socket.command({ do: "hold" }), reason);
    assert.equal(seen.end[0], ending);
  }
});

test("one URL starts a simulation and reads it to its end", async (t) => {
  const url = `${server.url}/v1/live?lat=1&lon=2&duration_s=6&time_scale=50&every=3`;
  const seen = read(t, url.replace("http", "ws"));
  assert.equal((await seen.ended())[0], "finished");
  assert.deepEqual(numbers(seen.frames), [0, 3, 6]);
});
