/** What a click on the picture does: pick a drone, send its group, or place a thing. */

import type { Command } from "swarmtrack-client";
import { roundDown } from "../draw/background";
import type { Renderer } from "../draw/renderer";
import type { Flight } from "../flight/flight";
import type { Session } from "../session";
import { byId, counted, element, fill, setText } from "./dom";
import { attempt, notify } from "./notice";

/** A press that moves farther is a drag. */
const CLICK_PX = 6;

/** Things are placed about this large on the screen. */
const PLACED_PX = 90;

const HINTS = {
  pick: "Click a drone to see its data and command its group. Drag to pan, right-drag to turn.",
  attract: "Click where the drones should be drawn to.",
  repel: "Click where the drones should be pushed from.",
  pad: "Click to lay a pad. Drones that cross it turn into pink squares, and flock apart.",
  zone: "Click to raise a no-fly zone.",
};

type Tool = keyof typeof HINTS;

const TOOLS = Object.keys(HINTS) as Tool[];
const REMOVABLE = ["zone", "effector", "modifier_pad", "tether"];

export class Tools {
  private tool: Tool = "pick";

  constructor(
    private readonly session: Session,
    private readonly renderer: Renderer,
  ) {
    for (const tool of TOOLS) byId(`tool-${tool}`).onclick = () => this.choose(tool);
    let pressed = [0, 0];
    renderer.canvas.addEventListener("pointerdown", ({ x, y }) => (pressed = [x, y]));
    renderer.canvas.addEventListener("click", ({ x, y, offsetX, offsetY }) => {
      if (Math.hypot(x - pressed[0], y - pressed[1]) < CLICK_PX) this.click(offsetX, offsetY);
    });
    renderer.canvas.addEventListener("contextmenu", (event) => event.preventDefault());
    byId("hold").onclick = () => this.order({ do: "hold" });
    byId("roam").onclick = () => this.order({ do: "roam" });
    byId("deselect").onclick = () => this.cancel();
    this.choose("pick");
  }

  choose(tool: Tool): void {
    this.tool = tool;
    for (const each of TOOLS) byId(`tool-${each}`).ariaPressed = String(each === tool);
  }

  cancel(): void {
    this.choose("pick");
    if (this.renderer.swarm) this.renderer.swarm.picked = undefined;
  }

  /** For the keyboard: the first drone of the next flock. */
  pickNext(): void {
    const { swarm } = this.renderer;
    if (!swarm?.frame?.count) return;
    const row = swarm.picked ? swarm.frame.seek(swarm.picked.flock + 1, 0) : 0;
    swarm.pick(row % swarm.frame.count);
  }

  click(x: number, y: number): void {
    const { swarm, camera } = this.renderer;
    const { flight } = this.session;
    if (!flight || !swarm) return;
    const at = (up_m: number): object => flight.projection.place(camera.pointAt(x, y, up_m));
    if (this.tool !== "pick") {
      const thing = this.thing(at);
      this.choose("pick");
      return attempt(() => flight.command({ do: "add", ...thing }));
    }
    const [row, picked] = [this.renderer.rowAt(x, y), swarm.pickedRow()];
    if (row !== undefined) return swarm.pick(row);
    if (picked === undefined) return;
    // They are to end up under the pointer, so the click is read at their own height.
    const up_m = flight.withinBand(swarm.point(picked)[2]);
    this.order({ do: "goto", to: { ...at(up_m), up_m } });
  }

  update(flight: Flight): void {
    const isSending = this.tool === "pick" && this.renderer.swarm?.pickedRow() !== undefined;
    setText(byId("hint"), isSending ? "Click the map to send this group there." : HINTS[this.tool]);
    this.renderer.canvas.classList.toggle("aiming", isSending || this.tool !== "pick");
    const things = flight.scene.features.flatMap(({ properties: { role, name } }) =>
      name && REMOVABLE.includes(role) ? [name] : [],
    );
    byId("things-section").hidden = things.length === 0;
    fill(byId("things"), things, (name) => {
      const onclick = (): void =>
        attempt(() => this.session.flight?.command({ do: "remove", name }));
      return element("button", { ariaLabel: `Remove ${name}`, onclick }, `${name} ×`);
    });
  }

  private thing(at: (up_m: number) => object): object {
    const { camera } = this.renderer;
    const radius_m = Math.max(20, roundDown(PLACED_PX * camera.metersPerPixel));
    const area = { center: at(0), radius_m };
    if (this.tool === "zone") return { zone: { area } };
    if (this.tool === "pad") {
      return { modifier_pad: { area, set: { color: "pink", shape: "square" } } };
    }
    const up_m = this.session.flight?.withinBand(camera.center[2]) ?? 0;
    const reach_m = (this.tool === "attract" ? 6 : 2) * radius_m;
    return { effector: { kind: this.tool, at: { ...at(up_m), up_m }, radius_m: reach_m } };
  }

  /** By the drone, since its group's id may change before the command arrives. */
  private order(command: Command): void {
    const [{ flight }, { swarm }] = [this.session, this.renderer];
    if (!flight || !swarm?.picked) return;
    const group_of = flight.names.drone(swarm.picked.flock, swarm.picked.number);
    const drones = counted(swarm.pickedGroup().length, "drone");
    attempt(async () => {
      await flight.command({ ...command, select: { group_of } });
      notify(command.do === "goto" ? `Sent ${drones}.` : `Told ${drones} to ${command.do}.`);
    });
  }
}
