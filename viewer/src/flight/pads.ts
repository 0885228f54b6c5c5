/**
 * Where each drone's own pad is. The server lays pads out and does not list them, but a drone with
 * a home is on its pad until it first takes off.
 */

import type { FlightEvent } from "swarmtrack-client";
import type { Point, Projection } from "./projection";

export class Pads {
  private readonly byDrone = new Map<string, Point>();
  /** Those that have taken off or landed, and so may now stand anywhere. */
  private readonly moved = new Set<string>();
  private nextEvent = 1;
  private hasMissedEvents = false;

  constructor(private readonly projection: Projection) {}

  of(drone: string): Point | undefined {
    return this.byDrone.get(drone);
  }

  addEvents(events: FlightEvent[]): void {
    for (const { n, kind, drones, position } of events) {
      // After a gap, a take-off may be from the far end of a trip.
      this.hasMissedEvents ||= n !== this.nextEvent;
      this.nextEvent = n + 1;
      if (kind === "took_off" && this.isAtStart(drones[0])) {
        this.byDrone.set(drones[0], this.projection.point(position as number[]));
      }
      if (kind === "took_off" || kind === "landed") this.moved.add(drones[0]);
      if (kind !== "despawned") continue;
      for (const drone of drones) [this.byDrone, this.moved].forEach((it) => it.delete(drone));
    }
  }

  /** For a drone that has a home, and is seen on the ground. */
  addParked(drone: string, at: Point): void {
    if (this.isAtStart(drone) && !this.byDrone.has(drone)) this.byDrone.set(drone, at);
  }

  private isAtStart(drone: string): boolean {
    return !this.hasMissedEvents && !this.moved.has(drone);
  }
}
