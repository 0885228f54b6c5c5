/** The newest events of the answer key. */

import type { FlightEvent } from "swarmtrack-client";
import type { Session } from "../session";
import { byId, clock, counted, element, setText } from "./dom";

const KEPT = 200;

const STALL_CAUSES: Partial<Record<string, string>> = {
  traffic: "other drones are in the way",
  zone: "a zone or the airspace's edge is in the way",
  no_way: "no way leads to the goal",
};

export class Events {
  private readonly list = byId("event-list");
  private unshown: FlightEvent[] = [];
  private count = 0;

  constructor(session: Session) {
    session.onFlight.push(() => {
      [this.unshown, this.count] = [[], 0];
      this.list.replaceChildren();
    });
    session.onEvent.push((event) => {
      this.count++;
      if (this.unshown.push(event) > KEPT) this.unshown.shift();
    });
  }

  update(): void {
    setText(byId("event-count"), this.count > 99 ? "99+" : `${this.count || ""}`);
    if (byId("events").hidden) return;
    this.list.prepend(...this.unshown.splice(0).reverse().map(item));
    while (this.list.childElementCount > KEPT) this.list.lastElementChild?.remove();
  }
}

function item({ kind, t_s, drones, zone, name, cause = "", detail }: FlightEvent): HTMLElement {
  const who = drones.length > 2 ? counted(drones.length, "drone") : drones.join(" and ");
  const why = kind === "stalled" ? (STALL_CAUSES[cause] ?? cause) : detail;
  return element(
    "li",
    {},
    element("time", {}, clock(t_s)),
    element("b", {}, kind.replaceAll("_", " ")),
    element("span", {}, [who, zone ?? name, why].filter(Boolean).join(" · ")),
  );
}
