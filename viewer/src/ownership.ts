/**
 * What becomes of a simulation that the page started, when the page leaves it. It is deleted only
 * if nobody else is known to use it, and not by a reload once it has been steered.
 */

import { type Client, simulationPath } from "./api/client";
import type { Status } from "./api/types";
import type { Flight } from "./flight/flight";
import type { Draft } from "./mission/drafts";
import { browserStorage } from "./storage";
import { hash } from "./words";

/** There is one for the whole browser, so that closed tabs cannot fill the server. */
const LEFT_KEY = "swarmtrack.left-flight";

export interface Ownership {
  /** How many commands the mission came with. Any later one is somebody's steering. */
  scheduled: number;
  isLinkCopied: boolean;
}

/** A simulation that a page left on the server as it closed. */
interface LeftFlight extends Ownership {
  id: string;
  run: string;
  commandPrefix: string;
  /** The example's name, or else the draft's id. */
  source: string;
  textHash: number;
  isShared: boolean;
  wasRunning: boolean;
}

export function isSteered({ mission }: Flight, { scheduled }: Ownership): boolean {
  return mission.commands.length > scheduled;
}

function isShared({ mission, commandPrefix }: Flight, owned: Ownership): boolean {
  const live = mission.commands.slice(owned.scheduled);
  return owned.isLinkCopied || live.some(({ id }) => !id?.startsWith(commandPrefix));
}

/** For a page that goes on to another flight. Returns whether the simulation stays for others. */
export async function release(client: Client, flight: Flight, owned: Ownership): Promise<boolean> {
  if (!flight.isOnServer) return false;
  // Somebody may have steered it in the last second.
  await flight.missionNow().catch(() => undefined);
  if (isShared(flight, owned)) return true;
  client.sendAndForget(flight.path, { method: "DELETE" });
  return false;
}

/** For a page that is closing, which may be a reload. `flown` is the draft as it was flown. */
export function leave(
  client: Client,
  flight: Flight,
  owned: Ownership,
  flown: Draft,
  open: Draft,
): void {
  if (!flight.isOnServer) return;
  const shared = isShared(flight, owned);
  if (!shared && !isSteered(flight, owned)) {
    return client.sendAndForget(flight.path, { method: "DELETE" });
  }
  const { id, run, state } = flight.status;
  const earlier = browserStorage.read<LeftFlight>(LEFT_KEY);
  if (earlier && !earlier.isShared && earlier.id !== id) {
    client.sendAndForget(simulationPath(earlier.id), { method: "DELETE" });
  }
  const wasRunning = !shared && state === "running";
  if (wasRunning) client.sendAndForget(flight.path, { method: "PATCH", body: { paused: true } });
  const { commandPrefix } = flight;
  const draft = {
    source: sourceOf(open.id === flown.id ? open : flown),
    textHash: hash(flown.text),
  };
  const left = { ...owned, ...draft, id, run, commandPrefix, isShared: shared, wasRunning };
  browserStorage.write(LEFT_KEY, left satisfies LeftFlight);
}

/** After a reload, the simulation of this draft that the page left, if the server still has it. */
export function takeBack(draft: Draft, running: Status[]): LeftFlight | undefined {
  const [navigation] = performance.getEntriesByType("navigation") as PerformanceNavigationTiming[];
  const left = browserStorage.read<LeftFlight>(LEFT_KEY);
  if (!left || navigation.type === "navigate" || left.source !== sourceOf(draft)) return undefined;
  browserStorage.remove(LEFT_KEY);
  return running.some(({ id, run }) => id === left.id && run === left.run) ? left : undefined;
}

/** Somebody is looking at this simulation again, so no later page may delete it as left over. */
export function forgetLeft(id: string): void {
  if (browserStorage.read<LeftFlight>(LEFT_KEY)?.id === id) browserStorage.remove(LEFT_KEY);
}

const sourceOf = ({ example, id }: Draft): string => example ?? id;
