/** The drone that the user has picked, and whom a command from its card is for. */

import type { Names } from "swarmtrack-client";
import type { Frame } from "./frame";

export type Scope = "drone" | "group" | "flock";

export class Selection {
  scope: Scope = "group";
  /** A `number` of 0 stands for a whole flock, picked by its mark. */
  picked: { flock: number; number: number } | undefined;

  pick(frame: Frame, row: number): void {
    this.picked = { flock: frame.flock[row], number: frame.number[row] };
  }

  clear(): void {
    this.picked = undefined;
  }

  /** None while the picked drone is not in the frame. */
  rowIn(frame: Frame): number | undefined {
    if (!this.picked) return undefined;
    const { flock, number } = this.picked;
    const row = frame.seek(flock, frame.size ? 0 : number);
    const isThere = frame.size !== undefined || number === 0 || frame.number[row] === number;
    return frame.flock[row] === flock && isThere ? row : undefined;
  }

  /** A flock's mark has no single drone and no group to command. */
  scopeIn(frame: Frame): Scope {
    return frame.size ? "flock" : this.scope;
  }

  /** The rows that a command would be for. */
  rowsIn(frame: Frame, scope = this.scopeIn(frame)): number[] {
    const row = this.rowIn(frame);
    if (row === undefined) return [];
    if (scope === "drone") return [row];
    const column = frame[scope];
    return frame.rowsWhere((other) => column[other] === column[row]);
  }

  /** A command's `select`. A group is named by the drone, since its id may change on the way. */
  select(frame: Frame, names: Names, scope = this.scopeIn(frame)): object | undefined {
    const row = this.rowIn(frame);
    if (row === undefined) return undefined;
    if (scope === "flock") return { flock: names.flock(frame.flock[row]) };
    const drone = names.drone(frame.flock[row], frame.number[row]);
    return scope === "drone" ? { drones: [drone] } : { group_of: drone };
  }
}
