/** The Missions tab: the origin, the user's missions, the server's simulations and the examples. */

import { simulationPath } from "../api/client";
import { couldNot } from "../api/refusals";
import type { Status } from "../api/types";
import { REPLAY_ID_PREFIX } from "../flight/replay";
import type { Example } from "../mission/examples";
import { originOf, parseLatLon, withOrigin } from "../mission/origin";
import { MissionText } from "../mission/text";
import { flyExample, watchSimulation } from "../opening";
import type { Session } from "../session";
import { counted } from "../words";
import { byId, element, fill } from "./dom";
import { attempt, notify } from "./notice";

const LIST_PERIOD_MS = 2000;

export class Missions {
  private readonly origin = byId("origin", HTMLInputElement);
  /** The text whose origin is in the box. */
  private originFrom = "";

  constructor(private readonly session: Session) {
    onSubmit("origin-form", () => this.move());
    onSubmit("attach-form", () => {
      const link = byId("attach", HTMLInputElement).value.trim();
      return watchSimulation(session, /simulations?[=/]([^/?&#]+)/.exec(link)?.[1] ?? link);
    });
    const refresh = (): void => {
      if (byId("missions").hidden || document.hidden) return;
      this.showDrafts();
      // The socket reports a server that is away.
      this.listSimulations().catch(() => undefined);
    };
    session.drafts.onChange.push(refresh);
    session.onFlight.push(refresh);
    addEventListener("tabshown", refresh);
    setInterval(refresh, LIST_PERIOD_MS);
  }

  showExamples(examples: Example[]): void {
    for (const example of examples) {
      const onclick = (): void => attempt(() => flyExample(this.session, example));
      const parts = [element("b", {}, example.title), element("span", {}, example.description)];
      byId("gallery").append(element("button", { name: example.name, onclick }, ...parts));
    }
  }

  async listSimulations(): Promise<Status[]> {
    const { session } = this;
    const { simulations } = await session.client.json<{ simulations: Status[] }>("v1/simulations");
    const ids = simulations.map(({ id }) => id).filter((id) => !id.startsWith(REPLAY_ID_PREFIX));
    fill(byId("simulations"), ids, (id) =>
      entry("", () => watchSimulation(session, id), ["Stop", () => this.stop(id)], id),
    );
    // Counts change all the time, and a button that is made anew would lose the focus.
    for (const [index, button] of byId("simulations").querySelectorAll(".open").entries()) {
      const { id, state, drone_count } = simulations.find(({ id }) => id === ids[index]) as Status;
      const about = id === session.flight?.status.id ? "on show" : state;
      button.textContent = `${id} · ${counted(drone_count, "drone")}, ${about}`;
    }
    return simulations;
  }

  private async stop(id: string): Promise<void> {
    if (!confirm(`Stop the simulation ${id} for everyone who reads it?`)) return;
    const call = { method: "DELETE" };
    await this.session.client.send(simulationPath(id), call).catch(couldNot(`stop ${id}`));
    await this.listSimulations();
  }

  private showDrafts(): void {
    const { drafts } = this.session;
    const { id: openId, text, example } = drafts.current;
    if (text !== this.originFrom) {
      const origin = originOf(new MissionText((this.originFrom = text)));
      this.origin.value = origin ? `${origin.lat}, ${origin.lon}` : "";
    }
    for (const card of byId("gallery").querySelectorAll("button")) {
      card.ariaCurrent = String(card.name === example);
    }
    const rows = drafts.all().map(({ id, title, changed_ms = 0 }) => {
      const when = new Date(changed_ms).toLocaleString([], {
        dateStyle: "short",
        timeStyle: "short",
      });
      return { id, title, about: `${title} · ${id === openId ? "open" : when}` };
    });
    fill(byId("drafts"), rows, ({ id, title, about }) =>
      entry(about, () => this.reopen(id), ["Delete", () => this.delete(id)], title),
    );
  }

  private async reopen(id: string): Promise<void> {
    const draft = this.session.drafts.find(id);
    if (!draft) throw new Error("That mission has been deleted in another tab.");
    this.session.open(draft);
    await this.session.fly();
  }

  private delete(id: string): undefined {
    const { drafts } = this.session;
    const draft = drafts.find(id);
    if (!draft) return;
    drafts.delete(id);
    const restore = (): Promise<void> => Promise.resolve(drafts.restore(draft));
    notify(`Deleted "${draft.title}".`, { topic: "deleted", action: ["Undo", restore] });
  }

  private async move(): Promise<void> {
    const { session } = this;
    const origin = parseLatLon(this.origin.value);
    const mission = new MissionText(session.drafts.current.text);
    if (!mission.isReadable) {
      throw new Error("The mission's text has an error, so its origin cannot be moved. See Edit.");
    }
    session.drafts.edit({ text: withOrigin(mission, origin).text });
    await session.fly();
  }
}

function onSubmit(form: string, run: () => Promise<void>): void {
  byId(form).onsubmit = (event) => {
    event.preventDefault();
    attempt(run);
  };
}

/** A row with a button that opens something, and one that does away with it. */
function entry(
  text: string,
  open: () => Promise<void>,
  [verb, end]: [string, () => Promise<void> | undefined],
  name: string,
): HTMLElement {
  return element(
    "li",
    {},
    element("button", { className: "open", onclick: () => attempt(open) }, text),
    element("button", { ariaLabel: `${verb} ${name}`, onclick: () => attempt(end) }, verb),
  );
}
