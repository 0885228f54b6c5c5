/** The picked drone's card: its data as of the frame on show, and the commands for it. */

import type { Picture, Renderer } from "../draw/renderer";
import { type Frame, MODE_WORDS, PARKED } from "../flight/frame";
import { RADIANS } from "../flight/projection";
import type { Scope } from "../flight/selection";
import type { Snapshot } from "../flight/snapshot";
import { capitalized, clock, counted, length } from "../words";
import { button, byId, element, fill, setText } from "./dom";
import { attempt } from "./notice";
import { type Order, sendOrder } from "./orders";
import { SMALL_SCREEN } from "./small-screen";

const VERBS = {
  takeoff: "take off",
  land: "land",
  return: "return home",
  hold: "hold",
  roam: "roam",
  resume: "resume",
};

const FAILURES: [label: string, fields: object][] = [
  ["Link, for 60 s", { what: "link", for_s: 60 }],
  ["Link, for good", { what: "link" }],
  ["Battery, to 20%", { what: "battery", to_pct: 20 }],
  ["Battery, to 5%", { what: "battery", to_pct: 5 }],
  ["Motor", { what: "motor" }],
  ["Flyaway", { what: "flyaway" }],
];

export class DroneCard {
  private readonly card = byId("card");
  private readonly scope = byId("scope", HTMLSelectElement);
  private readonly failure = byId("failure", HTMLSelectElement);

  constructor(private readonly renderer: Renderer) {
    for (const [verb, words] of Object.entries(VERBS)) {
      const done = (drones: string): string => `Told ${drones} to ${words}.`;
      byId(`do-${verb}`).onclick = () => this.order({ command: { do: verb }, action: words, done });
    }
    this.failure.append(...FAILURES.map(([label]) => element("option", {}, label)));
    byId("do-fail").onclick = () => {
      const [label, fields] = FAILURES[this.failure.selectedIndex];
      const done = (): string => `Failure of ${byId("drone").textContent}: ${label.toLowerCase()}.`;
      this.order({
        command: { do: "fail", ...fields },
        action: "make it fail",
        done,
        scope: "drone",
      });
    };
    this.scope.onchange = () => {
      if (renderer.picture) renderer.picture.selection.scope = this.scope.value as Scope;
    };
    byId("follow").onclick = () => {
      const flock = renderer.picture?.selection.picked?.flock ?? "all";
      renderer.camera.follow(renderer.camera.subject === flock ? "all" : flock);
    };

    // A phone has no room for it over the map, so there it takes the place of the tabs.
    const place = (): void => byId(SMALL_SCREEN.matches ? "panel" : "overlay").append(this.card);
    SMALL_SCREEN.addEventListener("change", place);
    place();
    addEventListener("tabshown", () => SMALL_SCREEN.matches && renderer.picture?.selection.clear());
  }

  update(picture: Picture): void {
    const { flight, drones, selection } = picture;
    const { snapshot } = drones;
    const row = snapshot && selection.rowIn(snapshot.frame);
    this.card.hidden = row === undefined;
    if (row === undefined || !snapshot) return;
    const { frame } = snapshot;
    setText(byId("drone"), snapshot.idOf(row));
    fill(byId("alerts"), snapshot.alerts.get(row) ?? [], ({ text, isFailure }) =>
      element("li", { className: isFailure ? "failed" : "warning" }, capitalized(text)),
    );
    this.showFacts(factsOf(picture, snapshot, row));
    byId("follow").ariaPressed = String(this.renderer.camera.subject === frame.flock[row]);

    byId("orders", HTMLFieldSetElement).disabled = !flight.canSteer;
    this.scope.value = selection.scopeIn(frame);
    this.scope.disabled = this.failure.disabled = button("do-fail").disabled = !!frame.size;
    for (const scope of ["group", "flock"] as const) {
      const count = frame.size?.[row] ?? selection.rowsIn(frame, scope).length;
      setText(this.scope.options[scope === "group" ? 1 : 2], `For its ${scope} of ${count}`);
    }
    const parked = selection.rowsIn(frame).map((other) => frame.mode[other] === PARKED);
    // While paused, the frame does not show the commands that have been sent since.
    const isKnown = !frame.size && flight.status.state === "running";
    button("do-takeoff").disabled = isKnown && !parked.includes(true);
    button("do-land").disabled = isKnown && !parked.includes(false);
  }

  private showFacts(facts: [name: string, value: string][]): void {
    const list = byId("facts");
    const names = facts.map(([name]) => name);
    fill(list, names, (name) => element("div", {}, element("dt", {}, name), element("dd")));
    list.querySelectorAll("dd").forEach((value, index) => setText(value, facts[index][1]));
  }

  private order(order: Order): void {
    const { picture } = this.renderer;
    if (picture) attempt(() => sendOrder(picture, order));
  }
}

/** Those that say nothing about this drone are left out. */
function factsOf({ flight }: Picture, snapshot: Snapshot, row: number): [string, string][] {
  const [{ names, projection, pads }, { frame }] = [flight, snapshot];
  const [east_m, north_m, up_m] = frame.position.subarray(3 * row, 3 * row + 3);
  const { lat, lon } = projection.toDegrees(east_m, north_m);
  const course_deg = frame.heading[row] / RADIANS - projection.convergence_deg(lon);
  const [mode, looks] = [frame.modeOf(row), frame.appearances.at(frame.looks[row])];
  const [pad, plan] = [pads.of(snapshot.idOf(row)), snapshot.plans.get(row)];
  const { user } = names.entries[frame.flock[row]];
  const facts = {
    Mode: mode && MODE_WORDS[mode],
    Charge: chargeOf(frame, row, flight.entryOf(frame.flock[row])?.battery !== undefined),
    Height: `${up_m.toFixed(1)} m`,
    Speed: `${frame.speed_mps(row).toFixed(1)} m/s`,
    Course: `${((Math.round(course_deg) % 360) + 360) % 360}°`,
    Climb: `${+frame.velocity[3 * row + 2].toFixed(1)} m/s`,
    Home: pad && `${length(Math.hypot(pad[0] - east_m, pad[1] - north_m))} away`,
    Plan: plan && `filed at ${clock(plan.from_s)}, ${counted(plan.volumes.length, "volume")}`,
    Flock: names.flock(frame.flock[row]) + (frame.leader[row] ? ", leading" : ""),
    Group: !frame.size && `#${frame.group[row]}`,
    Position: `${lat.toFixed(5)}, ${lon.toFixed(5)}`,
    "Drag relief":
      flight.shownScene.wind.speed_mps > 0 && `${Math.round(100 * frame.relief[row])}%`,
    Looks: looks && `${looks.color} ${looks.shape}`,
    User: user !== undefined && JSON.stringify(user),
  };
  return Object.entries(facts).flatMap(([name, value]) => (value ? [[name, value]] : []));
}

/** A failure gives a battery to a drone whose flock has none. */
function chargeOf({ battery_pct }: Frame, row: number, hasBattery: boolean): string | undefined {
  return hasBattery || battery_pct[row] < 100 ? `${battery_pct[row].toFixed(0)}%` : undefined;
}
