/** The newest events of the answer key. */

import type { FlightEvent } from "../api/types";
import type { Session } from "../session";
import { byId, clock, counted, element, setText } from "./dom";

const KEPT = 200;

export class Events {
  private readonly list = byId("event-list");
  private unshown: FlightEvent[] = [];
  private newest = -1;
  private count = 0;

  constructor(session: Session) {
    session.onFlight.push(() => {
      [this.unshown, this.newest, this.count] = [[], -1, 0];
      this.list.replaceChildren();
    });
    session.onEvent.push((event) => {
      // A resumed socket may repeat some.
      if (event.n <= this.newest) return;
      this.newest = event.n;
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

function item({ kind, t_s, drones, zone, name, detail }: FlightEvent): HTMLElement {
  const who = drones.length > 2 ? counted(drones.length, "drone") : drones.join(" and ");
  return element(
    "li",
    {},
    element("time", {}, clock(t_s)),
    element("b", {}, kind.replaceAll("_", " ")),
    element("span", {}, [who, zone ?? name, detail].filter(Boolean).join(" · ")),
  );
}
