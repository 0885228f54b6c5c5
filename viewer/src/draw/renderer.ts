/** The 3D picture: one loop that moves the clock and the camera, and draws if anything changed. */

import { Deck, MapView } from "@deck.gl/core";
import type { Scene } from "../api/types";
import type { Flight } from "../flight/flight";
import type { Point } from "../flight/projection";
import { byId } from "../panels/dom";
import { notify } from "../panels/notice";
import { Grid, Streaks } from "./background";
import { Camera, VIEW_LIMITS, type View } from "./camera";
import type { ColorBy, Rgb } from "./colors";
import { type Label, Labels } from "./labels";
import { placement } from "./layers";
import { SceneLayers } from "./scene-layers";
import type { Streets } from "./streets";
import { DroneLayers } from "./drone-layers";

/** Wide enough for a finger. */
const PICK_RADIUS_PX = 22;
const MOST_NAMED_FLOCKS = 10;

export class Renderer {
  readonly camera = new Camera();
  swarm: DroneLayers | undefined;
  scenery: SceneLayers | undefined;
  streets: Streets | undefined;
  private flight: Flight | undefined;
  private readonly deck: Deck<MapView>;
  private readonly labels = new Labels(byId("labels"));
  private readonly grid = new Grid();
  private streaks = new Streaks();
  private scene: Scene | undefined;
  private sceneText = "";
  private drawn: unknown[] = [];
  private last_ms = 0;

  constructor(readonly canvas: HTMLCanvasElement) {
    this.deck = new Deck({
      canvas,
      views: new MapView({ farZMultiplier: 3 }),
      viewState: this.camera.view,
      controller: { doubleClickZoom: false, touchRotate: true, keyboard: true },
      useDevicePixels: Math.min(2, devicePixelRatio),
      getCursor: () => "inherit",
      onViewStateChange: ({ viewState }) => this.camera.steer(viewState as View),
      onError: (error) => {
        console.error(error);
        notify(`The picture cannot be drawn: ${error.message}`, { topic: "gl" });
      },
    });
    new ResizeObserver(() => this.camera.resize(canvas.clientWidth, canvas.clientHeight)).observe(
      canvas,
    );
    const loop = (now_ms: number): void => {
      requestAnimationFrame(loop);
      if (this.flight && this.swarm) this.step(this.flight, this.swarm, now_ms - this.last_ms);
      this.last_ms = now_ms;
    };
    requestAnimationFrame(loop);
  }

  show(flight: Flight, colorBy: ColorBy): void {
    [this.flight, this.swarm, this.streaks] = [flight, new DroneLayers(flight), new Streaks()];
    this.swarm.repaint(colorBy);
    this.sceneText = "";
    this.camera.reset(flight.projection.offsets);
  }

  /** The row of the drone that is nearest to a pixel, if any is near. */
  rowAt(x: number, y: number): number | undefined {
    let [best, nearest_px]: [number | undefined, number] = [undefined, PICK_RADIUS_PX];
    for (let row = 0; this.swarm?.frame && row < this.swarm.frame.count; row++) {
      const pixel = this.camera.pixelOf(this.swarm.point(row));
      const off_px = pixel ? Math.hypot(pixel[0] - x, pixel[1] - y) : Infinity;
      if (off_px < nearest_px) [best, nearest_px] = [row, off_px];
    }
    return best;
  }

  private step(flight: Flight, swarm: DroneLayers, elapsed_ms: number): void {
    const { camera } = this;
    const { playback, status } = flight;
    const elapsed_s = elapsed_ms / 1000;
    swarm.advance(playback.advance(elapsed_s, status.time_scale, status.state === "running"));
    const scenery = this.sceneryOf(flight);
    if (camera.subject === "all") {
      camera.frame(swarm.positions, scenery.extent, elapsed_s);
    } else if (camera.subject !== "none" && swarm.frame) {
      const [first, end] = [0, 1].map((next) => swarm.frame?.seek(+camera.subject + next, 0) ?? 0);
      camera.frame(swarm.positions.subarray(3 * first, 3 * end), [], elapsed_s);
    }

    const hasStreets = this.streets?.isLoaded;
    const state = [playback.t_s, swarm.colors, swarm.picked, scenery, camera.view, hasStreets];
    if (state.every((part, index) => part === this.drawn[index])) return;
    this.drawn = state;

    const placed = placement(flight.projection);
    const { center, metersPerPixel } = camera;
    const [under, over] = swarm.layers(metersPerPixel);
    const layers = [
      !hasStreets && this.grid.layer(placed, center, metersPerPixel),
      under,
      scenery.layers,
      this.streaks.layer(placed, center, metersPerPixel, flight.scene.wind, playback.t_s),
      over,
    ];
    this.deck.setProps({ viewState: { ...camera.view, ...VIEW_LIMITS }, layers });
    this.streets?.look(camera.view);
    this.labels.show([...flockLabels(flight, swarm), ...scenery.labels], camera);
  }

  /** The scene is fetched every second, but seldom differs. Tethers move, and are the swarm's. */
  private sceneryOf({ scene, projection }: Flight): SceneLayers {
    if (scene === this.scene && this.scenery) return this.scenery;
    const text = JSON.stringify([
      scene.wind,
      scene.features.map((it) => (it.properties.role === "tether" ? it.properties : it)),
      scene.flocks.map(({ color }) => color),
    ]);
    if (text !== this.sceneText || !this.scenery) this.scenery = new SceneLayers(scene, projection);
    [this.scene, this.sceneText] = [scene, text];
    return this.scenery;
  }
}

/** Each flock's name, over its middle and clear of its highest drone. */
function flockLabels({ names }: Flight, swarm: DroneLayers): Label[] {
  const { frame, colors } = swarm;
  const labels: Label[] = [];
  for (let first = 0; frame && first < frame.count;) {
    if (labels.length === MOST_NAMED_FLOCKS) return [];
    const end = frame.seek(frame.flock[first] + 1, 0);
    const at: Point = [0, 0, -Infinity];
    for (let row = first; row < end; row++) {
      at[0] += swarm.positions[3 * row] / (end - first);
      at[1] += swarm.positions[3 * row + 1] / (end - first);
      at[2] = Math.max(at[2], swarm.positions[3 * row + 2] + 8);
    }
    const color = [...colors.subarray(4 * first, 4 * first + 3)] as Rgb;
    labels.push({ text: names.flock(frame.flock[first]), at, color });
    first = end;
  }
  return labels;
}
