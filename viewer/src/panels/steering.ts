/** The sliders, and the commands that they send. */

import type { Command } from "swarmtrack-client";
import type { Rule } from "../api/types";
import type { Flight } from "../flight/flight";
import type { Session } from "../session";
import { byId, element, fill } from "./dom";
import { type Range, Slider } from "./slider";

const WEIGHT = { max: 4, step: 0.1 };

const RULES: [Rule, Range][] = [
  ["separation", { label: "Separation", hint: "Steer away from close neighbors", ...WEIGHT }],
  ["alignment", { label: "Alignment", hint: "Match the neighbors' heading", ...WEIGHT }],
  ["cohesion", { label: "Cohesion", hint: "Steer toward the neighbors' middle", ...WEIGHT }],
  [
    "view_deg",
    { label: "View angle", hint: "The cone a drone sees", max: 360, step: 5, unit: "°" },
  ],
  ["slipstream", { label: "Slipstream", hint: "In wind, seek the upwash: a V", ...WEIGHT }],
];

export class Steering {
  private readonly target = byId("target", HTMLSelectElement);
  private readonly rules = RULES.map(
    ([rule, range]) => new Slider(range, (value) => this.set({ rules: { [rule]: value } })),
  );
  private readonly speed = new Slider(
    {
      label: "Speed",
      hint: "Cruise speed, within the airframe's",
      max: 15,
      step: 0.5,
      unit: " m/s",
    },
    (speed_mps) => this.set({ speed_mps }),
  );
  private readonly size = new Slider(
    { label: "Flock size", hint: "Drones join at the rear", max: 300, step: 1 },
    (size) => this.send({ do: "resize", select: { flock: this.resized }, size }),
  );
  private readonly wind = new Slider(
    { label: "Wind speed", hint: "A V loosens as it drops", max: 20, step: 0.5, unit: " m/s" },
    (speed_mps) => this.blow({ speed_mps }),
  );
  private readonly direction = new Slider(
    { label: "Wind from", hint: "Clockwise from north", max: 355, step: 5, unit: "°" },
    (from_deg) => this.blow({ from_deg }),
  );
  private resized = "";
  /** Until a later frame, the count of a resized flock is out of date. */
  private resized_s = -1;
  private resizedIn = "";

  constructor(private readonly session: Session) {
    byId("wind-sliders").append(this.wind.row, this.direction.row);
    byId("flock-sliders").append(...[...this.rules, this.speed, this.size].map(({ row }) => row));
  }

  update({ scene, mission, names, playback, status }: Flight): void {
    const chosen = this.target.value;
    const options = ["", ...scene.flocks.map(({ name }) => name)];
    fill(this.target, options, (value) =>
      element("option", { value, selected: value === chosen }, value || "All flocks"),
    );
    const isLive = status.state === "running" || status.state === "paused";
    const isChosen = ({ name }: { name: string }): boolean =>
      [name, ""].includes(this.target.value);
    const flock = isLive ? scene.flocks.find(isChosen) : undefined;
    RULES.forEach(([rule], index) => this.rules[index].show(flock?.rules[rule]));
    this.wind.show(isLive ? scene.wind.speed_mps : undefined);
    this.direction.show(isLive ? scene.wind.from_deg : undefined);

    const airframes = mission.flocks.filter(isChosen).map(({ airframe }) => airframe);
    const slowest = Math.max(0, ...airframes.map((it) => it.min_speed_mps ?? 0));
    const fastest = airframes.length ? Math.min(...airframes.map((it) => it.max_speed_mps)) : 15;
    // Airframes that share no speed have to be set flock by flock.
    this.speed.show(slowest <= fastest ? flock?.speed_mps : undefined, slowest, fastest);

    // Only one flock can be resized at a time: of several, the first.
    const number = flock ? names.entries.findIndex(({ name }) => name === flock.name) : -1;
    const frame = playback.newest;
    if (number < 0 || !frame) return this.size.show(undefined);
    this.resized = names.flock(number);
    const size = frame.seek(number + 1, 0) - frame.seek(number, 0);
    const isBehind = frame.t_s <= this.resized_s && this.resizedIn === status.id;
    if (!isBehind) this.size.show(size, 1, undefined, `Size of ${this.resized}`);
  }

  private async send(command: Command): Promise<void> {
    const { flight } = this.session;
    await flight?.command(command);
    if (flight && command.do === "resize") {
      [this.resized_s, this.resizedIn] = [flight.status.t_s, flight.status.id];
    }
  }

  private set(values: object): Promise<void> {
    const flock = this.target.value;
    return this.send({ do: "set", select: flock ? { flock } : undefined, ...values });
  }

  private blow(change: object): Promise<void> {
    return this.send({ do: "wind", wind: { ...this.session.flight?.scene.wind, ...change } });
  }
}
