/** What lies over the picture: the clock, counts, compass, scale, pace and camera controls. */

import { cell_m, roundDown } from "../draw/background";
import type { ColorBy } from "../draw/colors";
import type { Renderer } from "../draw/renderer";
import type { Flight } from "../flight/flight";
import type { Session } from "../session";
import { byId, clock, counted, element, fill, length, setText } from "./dom";
import { attempt } from "./notice";

const TIME_SCALES = [0.25, 0.5, 1, 2, 4, 8, 16];
const SCALE_BAR_PX = 120;

export class Readout {
  private readonly colors = byId("color-by", HTMLSelectElement);
  private readonly timeScale = byId("time-scale", HTMLSelectElement);
  private changes = 0;

  constructor(
    private readonly session: Session,
    private readonly renderer: Renderer,
  ) {
    const { camera } = renderer;
    this.colors.onchange = () => renderer.swarm?.repaint(this.colorBy);
    this.timeScale.onchange = () => this.pace({ time_scale: +this.timeScale.value });
    byId("pause").onclick = () => this.pace({ paused: session.flight?.status.state !== "paused" });
    byId("fit").onclick = () => camera.follow("all");
    byId("follow").onclick = () => {
      const flock = renderer.swarm?.picked?.flock ?? "all";
      camera.follow(camera.subject === flock ? "all" : flock);
    };
    byId("compass").onclick = () => {
      const isFlat = camera.view.pitch === 0 && camera.view.bearing === 0;
      camera.view = { ...camera.view, bearing: 0, pitch: isFlat ? 52 : 0 };
    };
  }

  get colorBy(): ColorBy {
    return this.colors.value as ColorBy;
  }

  update({ playback, status, scene, isConnected }: Flight): void {
    const { camera, swarm, streets } = this.renderer;
    const state = isConnected ? status.state : "offline";
    setText(byId("state"), state);
    byId("state").className = state;
    setText(byId("clock"), clock(playback.t_s));
    const frame = swarm?.frame;
    if (frame) {
      const time = new Date(frame.unix_ms + 1000 * (playback.t_s - frame.t_s)).toISOString();
      setText(byId("time"), `${time.slice(0, 19).replace("T", " ")} UTC`);
      const counts = [
        counted(frame.count, "drone"),
        counted(new Set(frame.flock).size, "flock"),
        counted(new Set(frame.group).size, "group"),
      ];
      setText(byId("counts"), counts.join(" · "));
    }

    byId("pause").ariaLabel = status.state === "paused" ? "Resume" : "Pause";
    byId("pause").classList.toggle("paused", status.state === "paused");
    const scales = [...new Set([...TIME_SCALES, status.time_scale])].sort((a, b) => a - b);
    fill(this.timeScale, scales, (scale) => element("option", { value: `${scale}` }, `${scale}×`));
    if (this.changes === 0 && +this.timeScale.value !== status.time_scale) {
      this.timeScale.value = `${status.time_scale}`;
    }
    byId("fit").ariaPressed = String(camera.subject === "all");
    byId("follow").ariaPressed = String(camera.subject === swarm?.picked?.flock);

    const { from_deg, speed_mps } = scene.wind;
    byId("north").style.rotate = `${-camera.view.bearing}deg`;
    byId("vane").style.rotate = `${from_deg - camera.view.bearing}deg`;
    byId("vane").hidden = speed_mps === 0;
    setText(byId("wind"), speed_mps > 0 ? `${+speed_mps.toFixed(1)} m/s` : "calm");

    const bar_m = roundDown(SCALE_BAR_PX * camera.metersPerPixel);
    const grid = streets?.isLoaded ? "" : ` · grid ${length(cell_m(camera.metersPerPixel))}`;
    byId("scale-bar").style.width = `${bar_m / camera.metersPerPixel}px`;
    setText(byId("scale-text"), length(bar_m) + grid);
  }

  private pace(change: Parameters<Flight["pace"]>[0]): void {
    const { flight } = this.session;
    if (!flight) return;
    this.changes++;
    attempt(() => flight.pace(change).finally(() => this.changes--));
  }
}
