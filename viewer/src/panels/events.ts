/** The Events tab: the flight's warnings, and its events, newest first. */

import type { Picture, Renderer } from "../draw/renderer";
import type { LoggedEvent } from "../flight/event-log";
import type { Flight } from "../flight/flight";
import { capitalized, clock, spaced } from "../words";
import { byId, element, fill, setText } from "./dom";

const PAGE_LENGTH = 200;

export class EventList {
  private readonly list = byId("event-list");
  private readonly filter = byId("event-filter", HTMLSelectElement);
  private length = PAGE_LENGTH;
  private flight: Flight | undefined;
  /** The list's items, by their events, and what the list was made from. */
  private items = new Map<LoggedEvent, HTMLElement>();
  private madeFrom = "";

  constructor(private readonly renderer: Renderer) {
    byId("older-events").onclick = () => (this.length += PAGE_LENGTH);
    this.filter.onchange = () => (this.length = PAGE_LENGTH);
  }

  update({ flight }: Picture): void {
    const { log, status } = flight;
    if (flight !== this.flight) {
      [this.flight, this.filter.value, this.length, this.madeFrom] = [flight, "", PAGE_LENGTH, ""];
    }
    setText(byId("event-count"), log.count > 99 ? "99+" : `${log.count || ""}`);
    if (byId("events").hidden) return;
    fill(byId("warnings"), status.warnings, (text) =>
      element("li", { className: "warning" }, text),
    );
    const chosen = this.filter.value;
    const madeFrom = [log.count, chosen, this.length].join();
    if (madeFrom === this.madeFrom) return;
    this.madeFrom = madeFrom;

    const kinds = [...new Set(log.events.map(({ kind }) => kind))].sort();
    fill(this.filter, ["", "alert", ...kinds], (value) => {
      const text = { "": "All events", alert: "Alerts" }[value] ?? capitalized(spaced(value));
      return element("option", { value }, text);
    });
    this.filter.value = chosen;
    const events = log.events.filter(({ kind, severity }) => ["", kind, severity].includes(chosen));
    byId("older-events").hidden = events.length <= this.length;
    byId("events-lost").hidden = log.events.length === log.count;
    this.show(events.slice(-this.length).reverse());
  }

  /** Items that stay are not touched, so that the focus and the scrolling stay too. */
  private show(events: LoggedEvent[]): void {
    const items = new Map(
      events.map((event) => [event, this.items.get(event) ?? this.item(event)]),
    );
    for (const [event, item] of this.items) if (!items.has(event)) item.remove();
    let next = this.list.firstElementChild;
    for (const item of items.values()) {
      if (item === next) next = item.nextElementSibling;
      else this.list.insertBefore(item, next);
    }
    this.items = items;
  }

  private item(event: LoggedEvent): HTMLElement {
    const parts = [
      element("time", {}, clock(event.t_s)),
      element("b", {}, capitalized(spaced(event.kind))),
      element("span", {}, event.about),
    ];
    const properties = { className: event.severity, onclick: () => this.goTo(event) };
    return element("li", {}, element("button", properties, ...parts));
  }

  private goTo({ t_s, drone = "" }: LoggedEvent): void {
    if (!this.renderer.picture) return;
    const { flight, drones, selection } = this.renderer.picture;
    flight.playback.seek(t_s);
    const row = drones.snapshot?.rowOf(drone);
    if (drones.frame && row !== undefined) selection.pick(drones.frame, row);
  }
}
