/** Joins the session, the picture and the panels. */

import "./styles/base.css";
import "./styles/panel.css";
import "./styles/stage.css";
import { Client } from "./api/client";
import { Stage } from "./draw/stage";
import { byId, setText } from "./panels/dom";
import { Editor } from "./panels/editor";
import { Events } from "./panels/events";
import { setUpExport } from "./panels/export";
import { setUpFiles } from "./panels/files";
import { Gallery } from "./panels/gallery";
import { Inspector } from "./panels/inspector";
import { Instruments } from "./panels/instruments";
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
  const stage = new Stage(byId("picture", HTMLCanvasElement));
  const instruments = new Instruments(session, stage);
  const steering = new Steering(session);
  const tools = new Tools(session, stage);
  const inspector = new Inspector();
  const events = new Events(session);
  const editor = new Editor(session);
  const gallery = new Gallery(session, editor);
  setUpExport(session);
  setUpFiles(session, editor);
  setUpKeys(stage, tools);

  session.onFlight.push((flight) => {
    stage.show(flight, instruments.colorBy);
    setText(byId("title"), session.source?.title ?? `Simulation ${flight.status.id}`);
  });
  setInterval(() => {
    const [{ flight }, { swarm, scenery }] = [session, stage];
    if (!flight || !swarm || !scenery || document.hidden) return;
    instruments.update(flight);
    steering.update(flight);
    tools.update(flight);
    inspector.update(flight, swarm);
    updateLegend(flight, swarm, scenery);
    events.update();
  }, PANEL_PERIOD_MS);

  const info = await session.client.json<{ map_style: string | null }>("v1/info");
  setUpStreets(session, stage, info.map_style);
  await gallery.open();
}

addEventListener("error", ({ message }) => report(`The viewer failed: ${message}`));
main().catch(report);
