/** The picked drone's data, as the server last sent it. */

import type { DroneLayers } from "../draw/drone-layers";
import type { Flight } from "../flight/flight";
import { byId, counted, element, setText } from "./dom";

const FACTS = [
  "Flock",
  "Group",
  "Position",
  "Height",
  "Speed",
  "Course",
  "Climb",
  "Drag relief",
  "Looks",
  "User",
];

export class Inspector {
  private readonly values = FACTS.map(() => element("dd"));
  private readonly rows = FACTS.map((fact, index) =>
    element("div", {}, element("dt", {}, fact), this.values[index]),
  );

  constructor() {
    byId("facts").append(...this.rows);
  }

  update({ names, projection }: Flight, swarm: DroneLayers): void {
    const [row, frame] = [swarm.pickedRow(), swarm.frame];
    byId("inspector").hidden = row === undefined;
    if (row === undefined || !frame) return;
    const [chunk, at] = frame.source(row);
    const [lon_deg, lat_deg, height_m] = chunk.position.subarray(3 * at, 3 * at + 3);
    const looks = names.looks.at(frame.looks[row]);
    const { user } = names.entries[frame.flock[row]];
    const values = [
      names.flock(frame.flock[row]) + (frame.leader[row] ? ", leading" : ""),
      `#${frame.group[row]}, ${counted(swarm.pickedGroup().length, "drone")}`,
      `${lat_deg.toFixed(5)}, ${lon_deg.toFixed(5)}`,
      `${(height_m - projection.origin[2]).toFixed(1)} m above origin`,
      `${chunk.speed_mps[at].toFixed(1)} m/s`,
      `${Math.round(chunk.course_deg[at]) % 360}°`,
      `${+chunk.climb_mps[at].toFixed(1)} m/s`,
      `${Math.round(100 * frame.relief[row])}%`,
      looks ? `${looks.color} ${looks.shape}` : "",
      user === undefined ? "" : JSON.stringify(user),
    ];
    setText(byId("drone"), names.drone(frame.flock[row], frame.number[row]));
    values.forEach((value, index) => {
      this.rows[index].hidden = value === "";
      setText(this.values[index], value);
    });
  }
}
