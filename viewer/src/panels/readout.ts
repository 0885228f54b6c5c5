/** What lies over the picture: the clock, the state, counts, the compass and the scale. */

import { cell_m, roundDown } from "../draw/background";
import { USUAL_PITCH_DEG } from "../draw/camera";
import type { Picture, Renderer } from "../draw/renderer";
import type { Flight } from "../flight/flight";
import { type Frame, PARKED } from "../flight/frame";
import { clock, counted, length } from "../words";
import { byId, setText } from "./dom";

const SCALE_BAR_PX = 120;

/** A simulation that is later than this is said to lag. */
const NOTICEABLE_LAG_MS = 3000;

export class Readout {
  private counted: Frame | undefined;

  constructor(private readonly renderer: Renderer) {
    const { camera } = renderer;
    byId("fit").onclick = () => camera.follow("all");
    byId("compass").onclick = () => {
      const isFlat = camera.view.pitch === 0 && camera.view.bearing === 0;
      camera.view = { ...camera.view, bearing: 0, pitch: isFlat ? USUAL_PITCH_DEG : 0 };
    };
  }

  update({ flight, drones: { frame } }: Picture): void {
    const { camera, streets } = this.renderer;
    const { t_s } = flight.playback;
    const [state, text = state] = stateOf(flight);
    setText(byId("state"), text);
    byId("state").className = state;
    setText(byId("clock"), clock(t_s));
    const time = frame && new Date(frame.unix_ms + 1000 * (t_s - frame.t_s)).toISOString();
    setText(byId("time"), time ? `${time.slice(0, 19).replace("T", " ")} UTC` : "");
    if (frame !== this.counted) setText(byId("counts"), frame ? countsOf(frame, flight) : "");
    this.counted = frame;
    byId("fit").ariaPressed = String(camera.subject === "all");

    const { from_deg, speed_mps } = flight.shownScene.wind;
    byId("north").style.rotate = `${-camera.view.bearing}deg`;
    byId("vane").style.rotate = `${from_deg - camera.view.bearing}deg`;
    byId("vane").hidden = speed_mps === 0;
    setText(byId("wind"), speed_mps > 0 ? `${+speed_mps.toFixed(1)} m/s` : "calm");

    const bar_m = roundDown(SCALE_BAR_PX * camera.metersPerPixel);
    const grid = streets?.isLoaded ? "" : ` · grid ${length(cell_m(camera.metersPerPixel))}`;
    byId("scale-bar").style.width = `${bar_m / camera.metersPerPixel}px`;
    setText(byId("scale-text"), length(bar_m) + grid);
  }
}

/** A word for the style sheet, and the text if that differs. */
function stateOf(flight: Flight): [state: string, text?: string] {
  const { status, ending, playback, replay } = flight;
  if (!ending && !flight.isConnected) return ["offline"];
  if (flight.isSilent) return ["silent", "no answer"];
  if (replay.progress !== undefined)
    return ["loading", `loading ${Math.round(100 * replay.progress)}%`];
  if (playback.review) return ["replay"];
  if (ending) return [ending];
  const isLate = status.state === "running" && status.lag_ms > NOTICEABLE_LAG_MS;
  return isLate ? ["lagging", `${Math.round(status.lag_ms / 1000)} s behind`] : [status.state];
}

function countsOf(frame: Frame, { status }: Flight): string {
  if (frame.size) {
    const drones = frame.size.reduce((sum, size) => sum + size, 0);
    return `${counted(drones, "drone")} · ${counted(frame.count, "flock")}`;
  }
  if (frame.view.box) {
    return `${counted(status.drone_count, "drone")} · ${frame.count.toLocaleString("en-US")} near here`;
  }
  const parked = frame.rowsWhere((row) => frame.mode[row] === PARKED).length;
  return [
    counted(frame.count, "drone"),
    counted(new Set(frame.flock).size, "flock"),
    parked > 0 ? `${parked} on the ground` : counted(new Set(frame.group).size, "group"),
  ].join(" · ");
}
