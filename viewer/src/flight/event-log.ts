/** The flight's events, in short form, for the list and the timeline. */

import type { FlightEvent } from "swarmtrack-client";
import { plainly } from "../api/refusals";
import { counted, spaced } from "../words";

export type Severity = "routine" | "notable" | "alert";

/** Each severity has its own bound, so that routine events cannot push an alert out. */
const MOST_OF_EACH = 5000;

const ALERTS = new Set([
  "stalled",
  "battery_low",
  "battery_critical",
  "failsafe",
  "link_lost",
  "failed",
  "zone_entered",
  "airspace_left",
  "proximity_started",
  "plan_left",
  "tether_broke",
  "command_refused",
]);

const ROUTINE = new Set([
  "spawned",
  "waypoint_reached",
  "group_merged",
  "group_split",
  "modified",
  "fault",
]);

const STALL_CAUSES: Partial<Record<string, string>> = {
  traffic: "other drones are in the way",
  zone: "a zone or the airspace's edge is in the way",
  no_way: "no way leads to the goal",
};

export interface LoggedEvent {
  n: number;
  t_s: number;
  kind: string;
  severity: Severity;
  /** The first of its drones. */
  drone?: string;
  /** Who, where and why. */
  about: string;
}

/** What an event says beside its kind and its drones. */
export function detailOf(event: FlightEvent): string {
  const { kind, zone, name, cause, detail } = event;
  const why = kind === "stalled" ? STALL_CAUSES[cause ?? ""] : detail && plainly(detail);
  // The cause `fail` of a lost link only repeats the event `failed` beside it.
  const reason = why ?? (cause === "fail" ? undefined : cause && spaced(cause));
  const words = [zone ?? name, event.do, event.what, reason, event.action];
  return words.filter((word) => typeof word === "string").join(" · ");
}

export class EventLog {
  /** In order of time. */
  events: LoggedEvent[] = [];
  /** The number of the newest event, which is how many there have been. */
  count = 0;
  private readonly kept = { routine: 0, notable: 0, alert: 0 };

  add(events: FlightEvent[]): void {
    for (const event of events) {
      const { n, t_s, kind, drones } = event;
      const severity = ALERTS.has(kind) ? "alert" : ROUTINE.has(kind) ? "routine" : "notable";
      const who = drones.length > 2 ? counted(drones.length, "drone") : drones.join(" and ");
      const about = [who, detailOf(event)].filter(Boolean).join(" · ");
      this.events.push({ n, t_s, kind, severity, drone: drones.at(0), about });
      this.kept[severity]++;
      this.count = n;
    }
    this.events = this.events.filter(({ severity }) => {
      if (this.kept[severity] <= MOST_OF_EACH) return true;
      this.kept[severity]--;
      return false;
    });
  }
}
