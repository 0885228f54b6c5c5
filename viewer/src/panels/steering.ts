/** The sliders, and the commands that they send. */

import type { Ack, Command } from "swarmtrack-client";
import { couldNot, plainly, sentence } from "../api/refusals";
import type { Rule, SceneFlock } from "../api/types";
import type { Picture } from "../draw/renderer";
import type { Flight } from "../flight/flight";
import type { Session } from "../session";
import { byId, element, fill } from "./dom";
import { notify } from "./notice";
import { type Range, Slider } from "./slider";

const WEIGHT = { max: 4, step: 0.1 };
const SPEED = { step: 0.5, unit: " m/s" };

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
  private readonly rules = RULES.map(([, range]) => new Slider(range));
  private readonly speed = new Slider({
    label: "Speed",
    hint: "Cruise speed, within the airframe's",
    max: 15,
    ...SPEED,
  });
  private readonly size = new Slider({
    label: "Flock size",
    hint: "Drones join at the rear",
    max: 300,
    step: 1,
  });
  private readonly wind = new Slider({
    label: "Wind speed",
    hint: "A V loosens as it drops",
    max: 20,
    ...SPEED,
  });
  private readonly direction = new Slider({
    label: "Wind from",
    hint: "Clockwise from north",
    max: 355,
    step: 5,
    unit: "°",
  });
  /** By flock. No frame shows a new size until the flight has gone past the command's time. */
  private readonly resized = new Map<string, { size: number; at_s: number }>();

  constructor(session: Session) {
    byId("wind-sliders").append(this.wind.row, this.direction.row);
    byId("flock-sliders").append(...[...this.rules, this.speed, this.size].map(({ row }) => row));
    // At once, so that no slider can be moved while it still stands for the flock before.
    this.target.onchange = () => session.flight && this.update({ flight: session.flight });
    session.onFlight.push(() => {
      this.target.value = "";
      this.resized.clear();
    });
  }

  update({ flight }: Pick<Picture, "flight">): void {
    const { scene, canSteer, status } = flight;
    const chosen = this.showTargets(scene.flocks);
    const flocks = canSteer ? scene.flocks.filter(({ name }) => [name, ""].includes(chosen)) : [];
    const subject = `${status.run} ${chosen}`;
    const set = (what: string, values: object): Promise<Ack> =>
      send(flight, `change ${what}`, {
        do: "set",
        select: chosen ? { flock: chosen } : undefined,
        ...values,
      });

    RULES.forEach(([rule, { label }], index) => {
      const values = flocks.map(({ rules }) => rules[rule]);
      const what = `the ${label.toLowerCase()}`;
      this.rules[index].show({
        subject,
        values,
        send: (value) => set(what, { rules: { [rule]: value } }),
      });
    });
    for (const [slider, field] of [
      [this.wind, "speed_mps"],
      [this.direction, "from_deg"],
    ] as const) {
      slider.show({
        subject: status.run,
        values: canSteer ? [scene.wind[field]] : [],
        send: (value) =>
          send(flight, "change the wind", {
            do: "wind",
            wind: { ...flight.scene.wind, [field]: value },
          }),
      });
    }

    const airframes = flocks.flatMap(({ name }) => flight.entries.get(name)?.airframe ?? []);
    const min = airframes.reduce((most, it) => Math.max(most, it.min_speed_mps ?? 0), 0);
    const max = airframes.reduce((least, it) => Math.min(least, it.max_speed_mps), Infinity);
    const isSettable = airframes.length > 0 && min <= max;
    this.speed.show({
      subject,
      values: isSettable ? flocks.map(({ speed_mps }) => speed_mps) : [],
      send: (speed_mps) => set("the speed", { speed_mps }),
      ...(isSettable ? { min, max } : { caption: min > max ? "Speed: choose a flock" : undefined }),
    });
    this.showSize(flight, flocks);
  }

  /** Returns the chosen flock, or "" for all. One that leaves stays chosen, and nothing can be set. */
  private showTargets(flocks: SceneFlock[]): string {
    const chosen = this.target.value;
    const options = [["", "All flocks"], ...flocks.map(({ name }) => [name, name])];
    if (!options.some(([value]) => value === chosen)) options.push([chosen, `${chosen} (gone)`]);
    fill(this.target, options, ([value, text]) => element("option", { value }, text));
    if (this.target.value !== chosen) this.target.value = chosen;
    return chosen;
  }

  /** One size for several entries is never what is meant, so it takes exactly one. */
  private showSize(flight: Flight, flocks: SceneFlock[]): void {
    const only = flocks.length === 1 ? flocks[0] : undefined;
    const name = only?.name ?? "";
    const each = (flight.entries.get(name)?.copies ?? 1) > 1 ? "each " : "";
    const resized = this.resized.get(name);
    const isPending = resized && flight.playback.end_s <= resized.at_s;
    this.size.show({
      subject: `${flight.status.run} ${name}`,
      values: isPending ? [resized.size] : only ? sizesOf(flight, only) : [],
      min: 1,
      caption: only
        ? `Size of ${each}${name}`
        : flocks.length > 1
          ? "Size: choose a flock"
          : undefined,
      send: async (size) => {
        const { at_s } = await send(flight, `resize ${name}`, {
          do: "resize",
          select: { flock: name },
          size,
        });
        this.resized.set(name, { size, at_s });
      },
    });
  }
}

async function send(flight: Flight, action: string, command: Command): Promise<Ack> {
  const ack = await flight.command(command).catch(couldNot(action));
  if (ack.warnings?.length) notify(ack.warnings.map((it) => sentence(plainly(it))).join(" "));
  return ack;
}

/** The size of each of an entry's copies, or their mean if the frame holds only part of the flight. */
function sizesOf({ names, playback }: Flight, { name, drone_count }: SceneFlock): number[] {
  const frame = playback.recording.newest;
  const entry = names.entries.find((it) => it.name === name);
  if (!frame || !entry) return [];
  if (frame.view.box) return [Math.round(drone_count / entry.copies)];
  const sizes = Array.from({ length: entry.copies }, (_, copy) => {
    const [first, end] = frame.rangeOf(entry.flock + copy);
    return end > first && frame.size ? frame.size[first] : end - first;
  });
  return sizes.filter((size) => size > 0);
}
