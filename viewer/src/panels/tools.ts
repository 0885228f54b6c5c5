/** What a click on the picture does: pick a drone, send the selected ones, or place a thing. */

import { roundDown } from "../draw/background";
import { HUES } from "../draw/colors";
import { heightAt, rowAt } from "../draw/picking";
import type { Picture, Renderer } from "../draw/renderer";
import { effectorColor } from "../draw/scene-shapes";
import { Shapes, circle } from "../draw/shapes";
import { PARKED } from "../flight/frame";
import type { Point } from "../flight/projection";
import type { Session } from "../session";
import { length } from "../words";
import { button, byId, setText } from "./dom";
import { attempt } from "./notice";
import { sendOrder } from "./orders";
import { addThing } from "./things";

/** A press that moves farther is a drag. */
const CLICK_PX = 6;

/** Zones and pads are placed about this large on the screen. */
const PLACED_PX = 90;
const SMALLEST_RADIUS_M = 20;

/** `reach` is in radii of a zone. */
const PLACING = {
  attract: {
    hint: "Click where the drones should be drawn to.",
    reach: 6,
    color: effectorColor("attract"),
  },
  repel: {
    hint: "Click where the drones should be pushed from.",
    reach: 2,
    color: effectorColor("repel"),
  },
  pad: {
    hint: "Click to lay a pad, which turns the drones above it into pink squares.",
    reach: 1,
    color: HUES.pink,
  },
  zone: { hint: "Click to raise a no-fly zone.", reach: 1, color: HUES.red },
};

type Tool = "pick" | keyof typeof PLACING;
type Pixel = [x: number, y: number];

const TOOLS = ["pick", ...Object.keys(PLACING)] as Tool[];

export class Tools {
  private tool: Tool = "pick";
  /** Where the pointer is, while it is over the picture and the keyboard has not taken over. */
  private pointer: Pixel | undefined;
  /** Where the thing in the preview would go. */
  private previewed: { at: Point; radius_m: number } | undefined;

  constructor(
    private readonly session: Session,
    private readonly renderer: Renderer,
  ) {
    const { canvas } = renderer;
    for (const tool of TOOLS) byId(`tool-${tool}`).onclick = () => this.choose(tool);
    let pressed = [0, 0];
    canvas.addEventListener("pointerdown", ({ x, y }) => (pressed = [x, y]));
    canvas.addEventListener("click", ({ x, y, offsetX, offsetY }) => {
      if (Math.hypot(x - pressed[0], y - pressed[1]) < CLICK_PX) this.click([offsetX, offsetY]);
    });
    for (const kind of ["pointerdown", "pointermove"] as const) {
      canvas.addEventListener(kind, ({ offsetX, offsetY }) => this.point([offsetX, offsetY]));
    }
    for (const kind of ["pointerleave", "keyup", "blur"]) {
      canvas.addEventListener(kind, () => this.point(undefined));
    }
    canvas.addEventListener("contextmenu", (event) => event.preventDefault());
    byId("deselect").onclick = () => this.cancel();
    session.onFlight.push(() => this.choose("pick"));
    this.choose("pick");
  }

  cancel(): void {
    this.renderer.picture?.selection.clear();
    this.choose("pick");
  }

  /** For the keyboard: the first drone of the next flock. */
  pickNext(): void {
    const { drones, selection } = this.renderer.picture ?? {};
    if (!drones?.frame?.count || !selection) return;
    const row = selection.picked ? drones.frame.seek(selection.picked.flock + 1, 0) : 0;
    selection.pick(drones.frame, row % drones.frame.count);
  }

  clickMiddle(): void {
    this.click(this.middle());
  }

  update(picture: Picture): void {
    const { canSteer, isOver } = picture.flight;
    for (const tool of TOOLS) button(`tool-${tool}`).disabled = tool !== "pick" && !canSteer;
    if (!canSteer && this.tool !== "pick") this.choose("pick");
    const isSending = this.tool === "pick" && sendingHeight_m(picture) !== undefined;
    this.renderer.canvas.classList.toggle("aiming", isSending || this.tool !== "pick");
    let hint = "Click a drone to see its data and command it. Drag to pan, right-drag to turn.";
    if (!canSteer && !isOver) hint = "This is the past. Press Live to steer.";
    else if (isSending) hint = "Click the map to send the selected drones there.";
    else if (this.tool !== "pick") {
      const { at, radius_m = 0 } = this.previewed ?? {};
      const size = at ? ` Radius ${length(radius_m)}, ${length(at[2])} up.` : "";
      hint = PLACING[this.tool].hint + size;
    }
    setText(byId("hint"), hint);
  }

  private choose(tool: Tool): void {
    this.tool = tool;
    for (const each of TOOLS) byId(`tool-${each}`).ariaPressed = String(each === tool);
    this.point(this.pointer);
  }

  private point(pointer: Pixel | undefined): void {
    [this.pointer, this.previewed] = [pointer, undefined];
    const isAiming = this.tool !== "pick" || this.renderer.picture?.selection.picked;
    this.renderer.preview = isAiming ? (picture) => this.preview(picture) : undefined;
  }

  private middle(): Pixel {
    return [this.renderer.camera.width_px / 2, this.renderer.camera.height_px / 2];
  }

  private preview(picture: Picture): Shapes | undefined {
    const { canvas, camera } = this.renderer;
    const pixel = this.pointer ?? (canvas.matches(":focus-visible") ? this.middle() : undefined);
    if (!pixel) return undefined;
    const shapes = new Shapes("preview");
    if (this.tool === "pick") {
      const up_m = sendingHeight_m(picture);
      if (up_m !== undefined) shapes.marker(camera.pointAt(...pixel, up_m), HUES.white, 3);
      return shapes;
    }
    const { at, radius_m } = (this.previewed = this.placeFor(picture, this.tool, pixel));
    const [ring, { color }] = [circle(at, radius_m), PLACING[this.tool]];
    shapes.path(ring, [...color, 255], 2.5);
    shapes.marker(at, color, 4);
    if (this.tool === "zone" || this.tool === "pad") {
      shapes.wireframe([ring], 0, picture.flight.mission.airspace.ceiling_m, color, 110);
    }
    return shapes;
  }

  /** A click is read at the height of the route or the drone under it, or else where drones fly. */
  private placeFor(
    { flight, drones, shapes }: Picture,
    tool: keyof typeof PLACING,
    pixel: Pixel,
  ): { at: Point; radius_m: number } {
    const { camera } = this.renderer;
    const { floor_m, ceiling_m } = flight.mission.airspace;
    const up_m =
      heightAt(camera, shapes.legs, drones.positions, ...pixel) ??
      drones.meanHeight_m() ??
      (floor_m + ceiling_m) / 2;
    const radius_m = Math.max(SMALLEST_RADIUS_M, roundDown(PLACED_PX * camera.metersPerPixel));
    // Nothing above the eye is in the picture.
    const at = camera.pointAt(...pixel, Math.min(up_m, 0.9 * camera.eyeHeight_m));
    return { at, radius_m: PLACING[tool].reach * radius_m };
  }

  private click(pixel: Pixel): void {
    const { picture, camera } = this.renderer;
    if (!picture) return;
    const { flight, drones, selection } = picture;
    if (this.tool !== "pick") return this.place(picture, this.tool, pixel);
    const row = rowAt(camera, drones.positions, ...pixel);
    if (row !== undefined && drones.frame) return selection.pick(drones.frame, row);
    const up_m = sendingHeight_m(picture);
    if (up_m === undefined) return;
    const [east_m, north_m] = camera.pointAt(...pixel, up_m);
    const command = { do: "goto", to: { ...flight.projection.toDegrees(east_m, north_m), up_m } };
    const done = (count: string): string => `Sent ${count}.`;
    attempt(() => sendOrder(picture, { command, action: "send them there", done }));
  }

  private place(picture: Picture, tool: keyof typeof PLACING, pixel: Pixel): void {
    const [{ session }, { flight }] = [this, picture];
    const { at, radius_m } = this.placeFor(picture, tool, pixel);
    const center = flight.projection.toDegrees(at[0], at[1]);
    const area = { center, radius_m };
    this.choose("pick");
    attempt(() => {
      if (tool === "zone") return addThing(session, flight, "zone", { area });
      if (tool === "pad") {
        return addThing(session, flight, "modifier_pad", {
          area,
          set: { color: "pink", shape: "square" },
        });
      }
      const up_m = flight.withinAirspace(at[2]);
      return addThing(session, flight, "effector", {
        kind: tool,
        at: { ...center, up_m },
        radius_m,
      });
    });
  }
}

/**
 * The height to send the selected drones at, if a click would send any. They are to end up under
 * the pointer, so the click is read at that height.
 */
function sendingHeight_m({ flight, drones, selection }: Picture): number | undefined {
  const row = drones.frame && selection.rowIn(drones.frame);
  if (row === undefined || !flight.canSteer) return undefined;
  const { floor_m, ceiling_m } = flight.mission.airspace;
  const isParked = drones.frame?.mode[row] === PARKED;
  return flight.withinAirspace(isParked ? (floor_m + ceiling_m) / 2 : drones.point(row)[2]);
}
