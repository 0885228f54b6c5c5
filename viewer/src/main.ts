/** Joins the session, the picture and the panels. */

import "./styles/base.css";
import "./styles/panel.css";
import "./styles/picture.css";
import { Client } from "./api/client";
import { Renderer } from "./draw/renderer";
import { byId, setText } from "./panels/dom";
import { Editor } from "./panels/editor";
import { Events } from "./panels/events";
import { setUpExport } from "./panels/export";
import { setUpFiles } from "./panels/files";
import { Gallery } from "./panels/gallery";
import { Inspector } from "./panels/inspector";
import { Readout } from "./panels/readout";
import { setUpKeys } from "./panels/keys";
import { updateLegend } from "./panels/legend";
import { report } from "./panels/notice";
import { Steering } from "./panels/steering";
import { setUpStreets } from "./panels/street-switch";
import { setUpTabs } from "./panels/tabs";
import { askForToken } from "./panels/token";
import { Tools } from "./panels/tools";
import { Session } from "./session";

/** Text is read, not watched, so it needs no update for every picture. */
const PANEL_PERIOD_MS = 150;

async function main(): Promise<void> {
  setUpTabs();
  const session = new Session(new Client(askForToken));
  const renderer = new Renderer(byId("picture", HTMLCanvasElement));
  const readout = new Readout(session, renderer);
  const steering = new Steering(session);
  const tools = new Tools(session, renderer);
  const inspector = new Inspector();
  const events = new Events(session);
  const editor = new Editor(session);
  const gallery = new Gallery(session, editor);
  setUpExport(session);
  setUpFiles(session, editor);
  setUpKeys(renderer, tools);

  session.onFlight.push((flight) => {
    renderer.show(flight, readout.colorBy);
    setText(byId("title"), session.source?.title ?? `Simulation ${flight.status.id}`);
  });
  setInterval(() => {
    const [{ flight }, { swarm, scenery }] = [session, renderer];
    if (!flight || !swarm || !scenery || document.hidden) return;
    readout.update(flight);
    steering.update(flight);
    tools.update(flight);
    inspector.update(flight, swarm);
    updateLegend(flight, swarm, scenery);
    events.update();
  }, PANEL_PERIOD_MS);

  const info = await session.client.json<{ map_style: string | null }>("v1/info");
  setUpStreets(session, renderer, info.map_style);
  await gallery.open();
}

addEventListener("error", ({ message }) => report(`The viewer failed: ${message}`));
main().catch(report);
