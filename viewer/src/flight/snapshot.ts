/** What is known about the rows of the frame on show, beyond their columns. */

import type { MissionFlock, Volume4D } from "../api/types";
import type { Condition } from "./conditions";
import type { Flight } from "./flight";
import { type Frame, type Mode, PARKED } from "./frame";
import type { Point } from "./projection";

/** No event ends a stall, so a multirotor that flies faster than this counts as free again. */
const STALLED_MPS = 3;

const MODES_WITH_A_GOAL: Mode[] = ["route", "pattern", "follow", "return"];
const MODES_OF_A_FAILSAFE: Mode[] = ["return", "hold", "landing", "ground"];

export interface Alert {
  text: string;
  /** The drone is out of control or out of reach. */
  isFailure: boolean;
}

export interface Home {
  name: string;
  at: Point;
}

export class Snapshot {
  /** By row. Failures come first. */
  readonly alerts = new Map<number, Alert[]>();
  /** By row. */
  readonly plans = new Map<number, Condition & { volumes: Volume4D[] }>();
  readonly pads: Point[] = [];
  readonly homes: Home[] = [];
  /** The entries with a home that have a drone on the ground or taking off. */
  readonly departing = new Set<MissionFlock>();
  private rowsById: Map<string, number> | undefined;

  constructor(
    private readonly flight: Flight,
    readonly frame: Frame,
  ) {
    for (const condition of flight.conditions.at(frame.t_s)) this.addCondition(condition);
    const entries = [...flight.entries.values()];
    if (entries.some(({ battery }) => battery)) this.addLowBatteries();
    if (entries.some(({ home }) => home) && !frame.size) this.addHomes();
  }

  /** A drone's id, or in a view per flock the flock's name. */
  idOf(row: number): string {
    const [{ names }, { flock, number, size }] = [this.flight, this.frame];
    return size ? names.flock(flock[row]) : names.drone(flock[row], number[row]);
  }

  /** In a view per flock, the row of the drone's flock, unless the drone has an id of the user's. */
  rowOf(drone: string): number | undefined {
    this.rowsById ??= new Map(Array.from(this.frame.flock, (_, row) => [this.idOf(row), row]));
    return this.rowsById.get(this.frame.size ? drone.replace(/-\d+$/, "") : drone);
  }

  private addCondition(condition: Condition): void {
    const { kind, text, volumes } = condition;
    const row = this.rowOf(condition.drone);
    if (row === undefined) return;
    if (volumes) return void this.plans.set(row, { ...condition, volumes });
    const mode = this.frame.modeOf(row) ?? "roam";
    const isWing = this.flight.entryOf(this.frame.flock[row])?.airframe.kind === "fixed_wing";
    const isStuck = isWing || this.frame.speed_mps(row) < STALLED_MPS;
    if (kind === "stall" && !(isStuck && MODES_WITH_A_GOAL.includes(mode))) return;
    if (kind === "failsafe" && !MODES_OF_A_FAILSAFE.includes(mode)) return;
    this.addAlert(row, { text, isFailure: kind === "failure" || kind === "link" });
  }

  private addAlert(row: number, alert: Alert): void {
    const others = (this.alerts.get(row) ?? []).filter(({ text }) => text !== alert.text);
    this.alerts.set(row, alert.isFailure ? [alert, ...others] : [...others, alert]);
  }

  private addLowBatteries(): void {
    const { flock, battery_pct, count } = this.frame;
    for (let row = 0; row < count; row++) {
      const low_pct = this.flight.entryOf(flock[row])?.battery?.low_pct ?? -1;
      if (battery_pct[row] <= low_pct)
        this.addAlert(row, { text: "low battery", isFailure: false });
    }
  }

  /** A home is marked at its first pad. Copies share one, unless the home is an Area. */
  private addHomes(): void {
    const { frame, flight } = this;
    const named = new Set<string>();
    for (let row = 0; row < frame.count; row++) {
      const entry = flight.entryOf(frame.flock[row]);
      if (!entry?.home) continue;
      const id = this.idOf(row);
      if (frame.mode[row] === PARKED || frame.modeOf(row) === "takeoff") this.departing.add(entry);
      if (frame.mode[row] === PARKED) {
        flight.pads.addParked(id, [...frame.position.subarray(3 * row, 3 * row + 3)] as Point);
      }
      const at = flight.pads.of(id);
      if (!at) continue;
      this.pads.push(at);
      const name = "up_m" in entry.home ? entry.name : flight.names.flock(frame.flock[row]);
      if (!named.has(name)) this.homes.push({ name, at });
      named.add(name);
    }
  }
}
