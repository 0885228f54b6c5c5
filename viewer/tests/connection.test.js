import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer } from "node:http";
import { join } from "node:path";
import { after, before, test } from "node:test";
import { pixelsOf } from "./pixels.js";
import { openPage, shownTime, startBrowser, startServer, until } from "./product.js";
import { isAboutNetwork } from "./viewer.js";

let browser;
before(async () => (browser = await startBrowser()));
after(() => browser?.close());

async function open(t, settings, { flags, isPainted = false } = {}) {
  const server = await startServer(settings, flags);
  t.after(server.stop);
  const opened = await openPage(browser, { isPainted, viewport: { width: 700, height: 400 } });
  t.after(() => opened.page.context().close());
  return { server, ...opened };
}

const flying = (page) => until("the clock to run", async () => (await shownTime(page)) >= 1);

test("the page asks for the token, and recovers from a restart", async (t) => {
  const SWARMTRACK_TOKEN = "a-token-of-the-test";
  const { server, page, complaints } = await open(t, { SWARMTRACK_TOKEN });
  await page.goto(`${server.url}/#example=minimal`);
  const enter = async (token) => {
    await page.getByLabel("Token", { exact: true }).fill(token);
    await page.keyboard.press("Enter");
  };
  await enter("not-the-token-at-all");
  await page.getByText("The server refused that token.").waitFor();
  await enter(SWARMTRACK_TOKEN);
  await flying(page);

  await server.stop();
  await page.getByText("The connection to the server is lost").waitFor();
  const again = await startServer({
    SWARMTRACK_TOKEN,
    SWARMTRACK_LISTEN: new URL(server.url).host,
  });
  t.after(again.stop);
  await page.getByText("The server restarted").waitFor();
  await page.waitForSelector("#state.running");
  await flying(page);
  assert.equal((await again.ask("/v1/simulations")).simulations.length, 1);
  assert.deepEqual(
    complaints.filter((line) => !isAboutNetwork(line)),
    [],
  );
});

test("a hung server is noticed, and a restart of its mission leaves the edited text", async (t) => {
  const flags = ["--mission", join(import.meta.dirname, "../../config/missions/minimal.json")];
  const { server, page } = await open(t, {}, { flags });
  await page.goto(server.url);
  await page.getByRole("heading", { name: "Simulation default" }).waitFor();
  await page.getByRole("tab", { name: "Edit" }).click();
  await page.fill("#mission", "lat: 1 # mine\nlon: 2\n");

  server.signal("SIGSTOP");
  await page
    .getByText("no answer")
    .waitFor()
    .finally(() => server.signal("SIGCONT"));
  await page.waitForSelector("#state.running");

  await server.stop();
  const again = await startServer({ SWARMTRACK_LISTEN: new URL(server.url).host }, flags);
  t.after(again.stop);
  await page.getByText("The server restarted").waitFor();
  assert.equal(await page.inputValue("#mission"), "lat: 1 # mine\nlon: 2\n");
});

test("a broken socket resumes at the frame where it left off", async (t) => {
  const { server, page, complaints } = await open(t);
  const sockets = [];
  await page.routeWebSocket(/live/, (socket) => {
    const frames = [];
    const upstream = socket.connectToServer();
    upstream.onMessage((message) => {
      if (typeof message !== "string") frames.push(message.readDoubleLE(32));
      socket.send(message);
    });
    sockets.push({ socket, frames });
  });
  await page.goto(`${server.url}/#example=minimal`);
  await flying(page);
  const path = (await server.ask("/v1/simulations")).simulations[0].links.self;
  await server.ask(path, { time_scale: 16 }, "PATCH");
  await sockets[0].socket.close({ code: 4008 });
  await until("frames on a second socket", () => sockets[1]?.frames.length > 1);
  assert.ok(
    sockets[0].frames.includes(sockets[1].frames[0]),
    JSON.stringify(sockets.map((it) => it.frames)),
  );
  await page.waitForSelector("#state.running");
  assert.deepEqual(complaints, []);
});

test("the street map loads only after a click, which is remembered", async (t) => {
  const ring = [
    [100, -2],
    [108, -2],
    [108, 4],
    [100, 4],
    [100, -2],
  ];
  const data = { type: "Polygon", coordinates: [ring] };
  // A fill, unlike a background, needs MapLibre's worker to run under the page's policy.
  const style = {
    version: 8,
    sources: { land: { type: "geojson", data, attribution: "Test map makers" } },
    layers: [{ id: "land", type: "fill", source: "land", paint: { "fill-color": "#f0f" } }],
  };
  let asked = 0;
  const maps = createServer((_, response) => {
    asked++;
    response.writeHead(200, { "access-control-allow-origin": "*", connection: "close" });
    response.end(JSON.stringify(style));
  }).listen(0, "127.0.0.1");
  t.after(() => maps.close());
  await once(maps, "listening");
  const SWARMTRACK_MAP_STYLE = `http://127.0.0.1:${maps.address().port}/style.json`;
  const { server, page, complaints } = await open(t, { SWARMTRACK_MAP_STYLE }, { isPainted: true });

  await page.goto(`${server.url}/#example=minimal`);
  await flying(page);
  // A still picture is not drawn again, which spares the processor.
  await page.getByRole("button", { name: "Pause" }).click();
  assert.equal(asked, 0);
  await page.getByRole("button", { name: "Street map" }).click();
  await until("the map", async () => (await pixelsOf(page, "magenta")).length > 50_000);
  await page.reload();
  await page.getByText("Test map makers").waitFor();
  await page.getByRole("button", { name: "Street map" }).click();
  await until("the grid", async () => (await pixelsOf(page, "magenta")).length === 0);
  assert.deepEqual(complaints, []);
});
