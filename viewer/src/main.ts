/** Joins the session, the picture and the panels. */

import "./styles/base.css";
import "./styles/panel.css";
import "./styles/picture.css";
import "./styles/card.css";
import "./styles/toolbar.css";
import { Client } from "./api/client";
import { Renderer } from "./draw/renderer";
import { loadExamples } from "./mission/examples";
import { openAddress } from "./opening";
import { byId, setText } from "./panels/dom";
import { ignoreDoubleClicks } from "./panels/double-clicks";
import { DroneCard } from "./panels/drone-card";
import { setUpDrops } from "./panels/drops";
import { Editor } from "./panels/editor";
import { EventList } from "./panels/events";
import { Export } from "./panels/export";
import { setUpKeys } from "./panels/keys";
import { Legend } from "./panels/legend";
import { Missions } from "./panels/missions";
import { attempt, notify, report } from "./panels/notice";
import { Readout } from "./panels/readout";
import { Steering } from "./panels/steering";
import { setUpStreets } from "./panels/street-switch";
import { setUpTabs } from "./panels/tabs";
import { ThingList } from "./panels/things";
import { Timeline } from "./panels/timeline";
import { askForToken } from "./panels/token";
import { Tools } from "./panels/tools";
import { Session } from "./session";

/** Text is read, not watched, so it needs no update for every picture. */
const PANEL_PERIOD_MS = 150;

async function main(): Promise<void> {
  setUpTabs();
  ignoreDoubleClicks();
  const session = new Session(new Client(askForToken));
  const renderer = new Renderer(byId("picture", HTMLCanvasElement));
  const [tools, editor] = [new Tools(session, renderer), new Editor(session)];
  const missions = new Missions(session);
  const panels = [
    new Readout(renderer),
    new Timeline(session),
    new Steering(session),
    new ThingList(session),
    new DroneCard(renderer),
    new Legend(renderer),
    new EventList(renderer),
    new Export(session),
    tools,
  ];
  setUpDrops(session, renderer);
  setUpKeys(renderer, tools);

  const update = (): void => {
    setText(byId("title"), session.title);
    byId("title").title = session.flight ? `Simulation ${session.flight.status.id}` : "";
    editor.update();
    const { picture } = renderer;
    if (picture) panels.forEach((panel) => panel.update(picture));
  };
  session.onFlight.push((flight) => (renderer.show(flight), update()));
  setInterval(() => document.hidden || update(), PANEL_PERIOD_MS);

  try {
    const [info, examples, running] = await Promise.all([
      session.client.json<{ map_style: string | null }>("v1/info"),
      loadExamples(session.client),
      missions.listSimulations(),
    ]);
    setUpStreets(session, renderer, info.map_style);
    missions.showExamples(examples);
    addEventListener("hashchange", () =>
      attempt(() => openAddress(session, examples).finally(() => session.updateAddress())),
    );
    await openAddress(session, examples, running).catch(report);
  } catch (error) {
    const reload = (): Promise<void> => Promise.resolve(location.reload());
    notify((error as Error).message, { topic: "failure", action: ["Try again", reload] });
  }
  session.isLoading = false;
}

addEventListener("error", ({ message }) => report(`The viewer failed: ${message}`));
main().catch(report);
