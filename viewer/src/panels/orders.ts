/** Sends a command to the selected drones, and says what came of it. */

import type { Command } from "swarmtrack-client";
import { couldNot, plainly, sentence } from "../api/refusals";
import type { Picture } from "../draw/renderer";
import type { Scope } from "../flight/selection";
import { counted } from "../words";
import { notify } from "./notice";

export interface Order {
  command: Command;
  /** After "Could not". */
  action: string;
  /** What to say once so many drones have heard it. */
  done: (drones: string) => string;
  /** In place of the selection's own. */
  scope?: Scope;
}

export async function sendOrder(
  { flight, drones, selection }: Picture,
  order: Order,
): Promise<void> {
  const select = drones.frame && selection.select(drones.frame, flight.names, order.scope);
  if (!select) throw new Error("The selected drone is no longer in the picture.");
  const ack = await flight.command({ ...order.command, select }).catch(couldNot(order.action));
  if (ack.drone_count === 0) {
    throw new Error(
      `Could not ${order.action}: a drone without a link, or after a failure, hears no command.`,
    );
  }
  const warnings = (ack.warnings ?? []).map((warning) => sentence(plainly(warning)));
  const isPaused = flight.status.state === "paused";
  const lines = [
    order.done(counted(ack.drone_count, "drone")),
    isPaused && "It shows once the flight goes on.",
  ];
  notify([...lines.filter(Boolean), ...warnings].join(" "), {
    topic: warnings.length > 0 ? "warnings" : undefined,
  });
}
