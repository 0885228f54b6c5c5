/** The example missions, and the simulations that are on the server now. */

import { simulationPath } from "../api/client";
import type { Status } from "../api/types";
import type { Session, Source } from "../session";
import { byId, counted, element, fill } from "./dom";
import type { Editor } from "./editor";
import { describe } from "./mission-text";
import { attempt } from "./notice";

const OPENING = "playground";
const LIST_PERIOD_MS = 2000;

export class Gallery {
  private examples = new Map<string, Source>();

  constructor(
    private readonly session: Session,
    private readonly editor: Editor,
  ) {
    addEventListener("hashchange", () => attempt(() => this.openLink()));
    byId("attach-form").onsubmit = (event) => {
      event.preventDefault();
      const link = byId("attach", HTMLInputElement).value.trim();
      const id = /simulations?[=/]([^/?&#]+)/.exec(link)?.[1] ?? link;
      attempt(() => this.attach(id));
    };
    session.onFlight.push(() => {
      for (const card of byId("gallery").querySelectorAll("button")) {
        card.ariaCurrent = String(this.examples.get(card.name) === session.source);
      }
    });
    setInterval(() => {
      // The link reports a server that is away.
      if (!byId("missions").hidden && !document.hidden) this.list().catch(() => undefined);
    }, LIST_PERIOD_MS);
  }

  /** Shows what the address names, else the server's own simulation, else the opening example. */
  async open(): Promise<void> {
    const files =
      await this.session.client.json<{ file: string; text: string }[]>("viewer/missions.json");
    const named = files.map(({ file, text }) => ({ name: file.replace(/\.\w+$/, ""), text }));
    named.sort((one, other) => +(other.name === OPENING) - +(one.name === OPENING));
    for (const { name, text } of named) {
      const title = name[0].toUpperCase() + name.slice(1).replace(/[-_]/g, " ");
      const source = { title, text, isExample: true };
      this.examples.set(name, source);
      const onclick = (): void => {
        history.replaceState(null, "", `#example=${name}`);
        attempt(() => this.editor.fly(source));
      };
      const parts = [element("b", {}, title), element("span", {}, describe(text))];
      byId("gallery").append(element("button", { name, onclick }, ...parts));
    }
    const running = await this.list();
    if (await this.openLink()) return;
    if (running.some(({ id }) => id === "default")) return this.session.attach("default");
    await this.flyExample(named[0].name);
  }

  private async openLink(): Promise<boolean> {
    const link = new URLSearchParams(location.hash.slice(1));
    const [id, name] = [link.get("simulation"), link.get("example")];
    if (id) await this.session.attach(id);
    else if (name) await this.flyExample(name);
    return Boolean(id ?? name);
  }

  private async flyExample(name: string): Promise<void> {
    const source = this.examples.get(name);
    if (!source) throw new Error(`There is no example "${name}". Choose one under Missions.`);
    await this.editor.fly(source);
  }

  private async attach(id: string): Promise<void> {
    await this.session.attach(id);
    if (!this.session.source) history.replaceState(null, "", `#simulation=${id}`);
  }

  private async list(): Promise<Status[]> {
    const { client, flight } = this.session;
    const { simulations } = await client.json<{ simulations: Status[] }>("v1/simulations");
    const rows = simulations.map(({ id, state, drone_count }) => ({
      id,
      about: `${counted(drone_count, "drone")}, ${id === flight?.status.id ? "on show" : state}`,
    }));
    fill(byId("simulations"), rows, ({ id, about }) => {
      const stop = async (): Promise<void> => {
        if (!confirm(`Stop the simulation ${id} for everyone who reads it?`)) return;
        await client.send(simulationPath(id), { method: "DELETE" });
        await this.list();
      };
      return element(
        "li",
        {},
        element("button", { onclick: () => attempt(() => this.attach(id)) }, `${id} · ${about}`),
        element("button", { ariaLabel: `Stop ${id}`, onclick: () => attempt(stop) }, "Stop"),
      );
    });
    return simulations;
  }
}
