/** What has been in force over time. Scenes share the features that are the same in both. */

import type { Scene, SceneFeature } from "../api/types";

const MOST_SCENES = 1000;

export const isRoute = ({ properties: { role } }: SceneFeature): boolean =>
  role === "route" || role === "pattern";

/** A tether moves with its drones, which is no change of the scene. */
const keyOf = (feature: SceneFeature): string =>
  JSON.stringify(feature.properties.role === "tether" ? feature.properties : feature);

export function isSameList<Item>(one: Item[], other: Item[]): boolean {
  return one.length === other.length && one.every((item, index) => item === other[index]);
}

export class Scenes {
  newest!: Scene;
  /** In order of time. */
  private history: Scene[] = [];
  /** The newest scene's features. */
  private known = new Map<string, SceneFeature>();
  /** When the page joined. From then on it has seen every change. */
  private readonly joined_s: number;

  constructor(first: Scene) {
    this.joined_s = first.t_s;
    this.add(first);
  }

  at(t_s: number): Scene {
    return this.history.findLast((scene) => scene.t_s <= t_s) ?? this.history[0];
  }

  add(scene: Scene): void {
    const keys = scene.features.map(keyOf);
    const features = keys.map((key, index) => this.known.get(key) ?? scene.features[index]);
    this.known = new Map(keys.map((key, index) => [key, features[index]]));
    this.newest = { ...scene, features };
    const last = this.history.at(-1);
    const isSameWind = JSON.stringify(last?.wind) === JSON.stringify(scene.wind);
    if (!last || !isSameWind || !isSameList(last.features, features)) this.keep(this.newest);
  }

  /**
   * The scene at the end of a replayed clip, to show from its start. Routes may have changed within
   * the clip, so only those that still stand are kept.
   */
  addEarlier(scene: Scene, from_s: number): void {
    if (from_s >= this.joined_s) return;
    const features = scene.features.flatMap(
      (feature) => this.known.get(keyOf(feature)) ?? (isRoute(feature) ? [] : feature),
    );
    const isReplaced = ({ t_s }: Scene): boolean =>
      from_s <= t_s && t_s <= scene.t_s && t_s < this.joined_s;
    this.history = this.history.filter((old) => !isReplaced(old));
    this.keep({ ...scene, t_s: from_s, features });
  }

  /** Past the bound, every other scene of the older half goes. */
  private keep(scene: Scene): void {
    this.history.push(scene);
    this.history.sort((one, other) => one.t_s - other.t_s);
    if (this.history.length <= MOST_SCENES) return;
    this.history = this.history.filter((_, at) => at > MOST_SCENES / 2 || at % 2 === 0);
  }
}
