/** The 3D picture: one loop that moves the clock and the camera, and draws if anything changed. */

import { Deck, MapView } from "@deck.gl/core";
import type { Flight } from "../flight/flight";
import type { Point } from "../flight/projection";
import { isSameList } from "../flight/scenes";
import { Selection } from "../flight/selection";
import type { Sight } from "../flight/view";
import { byId } from "../panels/dom";
import { notify } from "../panels/notice";
import { Grid, Streaks } from "./background";
import { Camera, VIEW_LIMITS, type View } from "./camera";
import type { ColorBy } from "./colors";
import { alertLabels, flockLabels } from "./drone-labels";
import { DroneLayers } from "./drone-layers";
import { Labels } from "./labels";
import { placement } from "./layers";
import type { Shapes } from "./shapes";
import { StaticShapes } from "./static-shapes";
import type { Streets } from "./streets";

/** A flight as it is drawn. */
export interface Picture {
  flight: Flight;
  drones: DroneLayers;
  shapes: StaticShapes;
  selection: Selection;
}

export class Renderer {
  readonly camera = new Camera();
  picture: Picture | undefined;
  streets: Streets | undefined;
  colorBy: ColorBy = "color";
  /** Shows what a click would do. Setting another function draws the picture again. */
  preview: ((picture: Picture) => Shapes | undefined) | undefined;
  private readonly deck: Deck<MapView>;
  private readonly labels = new Labels(byId("labels"));
  private readonly grid = new Grid();
  private streaks = new Streaks();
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
      onViewStateChange: ({ viewState, interactionState }) =>
        this.camera.steer(viewState as View, interactionState.isZooming),
      onError: (error) => {
        console.error(error);
        notify(`The picture cannot be drawn: ${error.message}`, { topic: "gl" });
      },
    });
    const resize = (): void => this.camera.resize(canvas.clientWidth, canvas.clientHeight);
    new ResizeObserver(resize).observe(canvas);
    const loop = (now_ms: number): void => {
      requestAnimationFrame(loop);
      if (this.picture) this.step(this.picture, (now_ms - this.last_ms) / 1000);
      this.last_ms = now_ms;
    };
    requestAnimationFrame(loop);
  }

  show(flight: Flight): void {
    const selection = new Selection();
    const [drones, shapes] = [new DroneLayers(flight, selection), new StaticShapes(flight)];
    [this.picture, this.streaks] = [{ flight, drones, shapes, selection }, new Streaks()];
    this.camera.reset(flight.projection.offsets);
  }

  private step(picture: Picture, elapsed_s: number): void {
    const { flight, drones, shapes, selection } = picture;
    flight.advance(elapsed_s, this.sight(picture));
    drones.advance(this.colorBy);
    shapes.update(drones.snapshot, drones.frame && selection.rowIn(drones.frame));
    this.aim(picture, elapsed_s);
    const state = [
      flight.playback.t_s,
      flight.shownScene.wind.speed_mps,
      flight.shownScene.wind.from_deg,
      drones.colors,
      drones.rings,
      shapes.parts,
      this.camera.view,
      this.preview,
      this.streets?.isLoaded,
    ];
    if (!isSameList(state, this.drawn)) this.draw(picture);
    this.drawn = state;
  }

  private sight({ flight, drones }: Picture): Sight {
    const { camera } = this;
    if (camera.subject === "all" && !camera.isZoomedByUser) {
      // Until a frame has held everything, it is not known how far the camera must back off.
      const isKnown = drones.frame && !drones.frame.view.box;
      return { metersPerPixel: (isKnown && camera.goal?.scale) || Infinity };
    }
    if (typeof camera.subject === "number" && drones.frame?.view.box) {
      // After a jump in time the followed flock may be anywhere.
      const [first, end] = drones.frame.rangeOf(camera.subject);
      if (first === end) return { metersPerPixel: Infinity };
    }
    const box = camera.seenBox(flight.mission.airspace.ceiling_m);
    return { metersPerPixel: camera.metersPerPixel, box };
  }

  /** Moves the camera after its subject. */
  private aim({ drones, shapes, selection }: Picture, elapsed_s: number): void {
    const [{ camera }, { frame }] = [this, drones];
    const { subject, isZoomedByUser } = camera;
    if (subject === "none" || !frame) return;
    if (Array.isArray(subject)) {
      return isZoomedByUser ? camera.follow("none") : camera.frame([], subject, elapsed_s);
    }
    const [first, end] = subject === "all" ? [0, frame.count] : frame.rangeOf(subject);
    if (first === end && subject !== "all" && !frame.view.box) return camera.follow("none");
    const positions = drones.positions.subarray(3 * first, 3 * end);
    if (!isZoomedByUser) {
      const scene = subject === "all" ? shapes.parts.flatMap(({ extent }) => extent) : [];
      return camera.frame(positions, scene, elapsed_s);
    }
    if (first === end) return;
    // The middle of several flocks is mostly empty air, so the zoom goes where the user points.
    if (frame.flock[first] !== frame.flock[end - 1]) return camera.follow("none");
    const picked = selection.rowIn(frame) ?? -1;
    // One drone, since the middle of a flock that has split is empty too.
    camera.centerOn(drones.point(first <= picked && picked < end ? picked : first));
  }

  private draw(picture: Picture): void {
    const [{ camera }, { flight, drones, shapes }] = [this, picture];
    const placed = placement(flight.projection);
    const { center, metersPerPixel } = camera;
    const [under, over] = drones.layers(placed, metersPerPixel);
    const { wind } = flight.shownScene;
    const windCenter: Point = [center[0], center[1], drones.positions.at(2) ?? 0];
    const layers = [
      !this.streets?.isLoaded && this.grid.layer(placed, center, metersPerPixel),
      under,
      shapes.parts.map((part) => part.layers(placed)),
      wind.speed_mps > 0 &&
        this.streaks.layer(placed, windCenter, metersPerPixel, wind, flight.playback.t_s),
      over,
      this.preview?.(picture)?.layers(placed),
    ];
    this.deck.setProps({ viewState: { ...camera.view, ...VIEW_LIMITS }, layers });
    this.streets?.look(camera.view);
    const moving = [...alertLabels(drones), ...flockLabels(flight.names, drones)];
    this.labels.show([...moving, ...shapes.parts.flatMap(({ labels }) => labels)], camera);
  }
}
