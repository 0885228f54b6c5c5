/** All that stands still in the picture. Each part is laid anew only when its own data changes. */

import type { SceneFeature } from "../api/types";
import type { Flight } from "../flight/flight";
import { isRoute, isSameList } from "../flight/scenes";
import type { Snapshot } from "../flight/snapshot";
import { HUES, type Rgb, wordColor } from "./colors";
import { type Leg, routeShapes, thingShapes } from "./scene-shapes";
import type { Shapes } from "./shapes";
import { homeShapes, planShapes, plansToDraw } from "./sortie-shapes";

/** For a copy, such as `courier-3`. */
const entryNameOf = (flock: string): string => flock.replace(/-\d+$/, "");

/** Remembers one result, for as long as what it was made from stays the same. */
class Memo<Result> {
  private last: [unknown[], Result] | undefined;

  get(inputs: unknown[], make: () => Result): Result {
    if (!this.last || !isSameList(this.last[0], inputs)) this.last = [inputs, make()];
    return this.last[1];
  }
}

export class StaticShapes {
  /** The same list for as long as nothing has changed. */
  parts: Shapes[] = [];
  legs: Leg[] = [];
  private readonly memos = {
    all: new Memo<Shapes[]>(),
    things: new Memo<Shapes>(),
    routes: new Memo<{ shapes: Shapes; legs: Leg[] }>(),
    ahead: new Memo<SceneFeature[]>(),
    homes: new Memo<Shapes>(),
    plans: new Memo<Shapes>(),
  };

  constructor(private readonly flight: Flight) {}

  update(snapshot: Snapshot | undefined, selectedRow: number | undefined): void {
    const parts = this.memos.all.get([this.flight.shownScene, snapshot, selectedRow], () => [
      ...(snapshot ? this.sortieParts(snapshot, selectedRow) : []),
      ...this.sceneParts(snapshot),
    ]);
    if (!isSameList(parts, this.parts)) this.parts = parts;
  }

  private sceneParts(snapshot: Snapshot | undefined): Shapes[] {
    const { shownScene, projection, mission } = this.flight;
    const things = shownScene.features.filter((feature) => !isRoute(feature));
    const flown = shownScene.features.filter(isRoute);
    const routes = [...flown, ...this.routesAhead(snapshot, flown)];
    const colors = new Map(shownScene.flocks.map(({ name, color }) => [name, color]));
    const colorOf = (flock: string): Rgb => {
      const word = colors.get(flock) ?? colors.get(entryNameOf(flock));
      return word ? wordColor(word) : HUES.white;
    };
    const { shapes, legs } = this.memos.routes.get([...routes, ...colors.values()], () =>
      routeShapes(routes, projection, colorOf),
    );
    this.legs = legs;
    const { ceiling_m } = mission.airspace;
    return [
      shapes,
      this.memos.things.get(things, () => thingShapes(things, projection, ceiling_m)),
    ];
  }

  /** The scene has a route only while it is flown. Before that, it comes from the mission. */
  private routesAhead(snapshot: Snapshot | undefined, flown: SceneFeature[]): SceneFeature[] {
    const flying = new Set(
      flown.flatMap(({ properties: { flock = "" } }) => [flock, entryNameOf(flock)]),
    );
    const waiting = [...(snapshot?.departing ?? [])].filter(
      ({ name, route }) => route.length > 0 && !flying.has(name),
    );
    return this.memos.ahead.get(
      waiting.map(({ name }) => name),
      () =>
        waiting.map(({ name, route, at_end }) => ({
          type: "Feature",
          geometry: {
            type: "LineString",
            coordinates: route.map((it) => this.flight.projection.positionOf(it)),
          },
          properties: { role: "route", flock: name, at_end },
        })),
    );
  }

  private sortieParts(snapshot: Snapshot, selectedRow: number | undefined): Shapes[] {
    const selected = snapshot.plans.get(selectedRow ?? -1)?.volumes;
    const plans = plansToDraw(snapshot, selected);
    const { projection } = this.flight;
    return [
      this.memos.homes.get(snapshot.pads, () => homeShapes(snapshot)),
      this.memos.plans.get([selected, ...plans], () => planShapes(plans, projection, selected)),
    ];
  }
}
