/**
 * What holds for a drone over a stretch of time, and shows in no frame: a failure, a lost link, a
 * stall, a flight plan. One event starts each of them, and another ends it.
 */

import type { FlightEvent } from "swarmtrack-client";
import type { Volume4D } from "../api/types";
import { detailOf } from "./event-log";

/** Past this, the oldest that have ended are forgotten. A plan counts once for each volume. */
const MOST_ENDED = 20_000;

export type ConditionKind = "failure" | "link" | "failsafe" | "stall" | "off_plan" | "plan";

export interface Condition {
  kind: ConditionKind;
  drone: string;
  text: string;
  from_s: number;
  until_s: number;
  /** Only for a plan. The drones that fly together share this list. */
  volumes?: Volume4D[];
}

const FAILURES: Partial<Record<string, string>> = { motor: "motor failed", flyaway: "flyaway" };

const ENDED_BY: Partial<Record<string, ConditionKind[]>> = {
  despawned: ["failure", "link", "failsafe", "stall", "off_plan", "plan"],
  link_restored: ["link"],
  took_off: ["failsafe", "stall"],
  waypoint_reached: ["failsafe", "stall"],
  arrived: ["stall"],
  landed: ["stall"],
  plan_rejoined: ["off_plan"],
  plan_closed: ["plan", "off_plan"],
};

function startedBy(event: FlightEvent): [ConditionKind, string | undefined] | undefined {
  switch (event.kind) {
    case "failed":
      return ["failure", FAILURES[String(event.what)]];
    case "link_lost":
      return ["link", "link lost"];
    case "failsafe":
      return ["failsafe", `failsafe: ${detailOf(event)}`];
    case "stalled":
      return ["stall", `stalled: ${detailOf(event)}`];
    case "plan_left":
      return ["off_plan", "off its plan"];
    case "plan_filed":
      return ["plan", "filed"];
    default:
      return undefined;
  }
}

const weightOf = ({ volumes }: Condition): number => volumes?.length ?? 1;

export class Conditions {
  /** By kind and drone, so it is bounded by the drones. */
  private readonly open = new Map<string, Condition>();
  private readonly ended: Condition[] = [];
  private endedWeight = 0;

  add(events: FlightEvent[]): void {
    for (const event of events) {
      const { t_s, drones } = event;
      const [kind, text] = startedBy(event) ?? [];
      const volumes = event.volumes as Volume4D[] | undefined;
      for (const drone of drones) {
        for (const over of ENDED_BY[event.kind] ?? []) this.end(`${over} ${drone}`, t_s);
        if (!kind || !text) continue;
        this.end(`${kind} ${drone}`, t_s);
        const condition = { kind, drone, text, from_s: t_s, until_s: Infinity, volumes };
        this.open.set(`${kind} ${drone}`, condition);
      }
    }
    let forgotten = 0;
    while (this.endedWeight > MOST_ENDED) this.endedWeight -= weightOf(this.ended[forgotten++]);
    this.ended.splice(0, forgotten);
  }

  at(t_s: number): Condition[] {
    const holds = ({ from_s, until_s }: Condition): boolean => from_s <= t_s && t_s < until_s;
    return [...this.open.values(), ...this.ended].filter(holds);
  }

  private end(key: string, t_s: number): void {
    const condition = this.open.get(key);
    if (!condition) return;
    this.open.delete(key);
    this.ended.push({ ...condition, until_s: t_s });
    this.endedWeight += weightOf(condition);
  }
}
