/** Opens what the address names, when the page loads and whenever the user changes the address. */

import { readAddress } from "./address";
import { hasStatus } from "./api/client";
import { couldNot } from "./api/refusals";
import type { Status } from "./api/types";
import { type Draft, newDraft } from "./mission/drafts";
import type { Example } from "./mission/examples";
import { showTab } from "./panels/tabs";
import type { Session } from "./session";

const draftOf = ({ name, title, text }: Example): Draft => newDraft({ title, text, example: name });

export async function flyExample(session: Session, example: Example): Promise<void> {
  const problem = await session.flyOther(draftOf(example));
  if (problem) throw new Error(`This server refuses ${example.title}: ${problem.detail}`);
}

export async function watchSimulation(
  session: Session,
  id: string,
  keepsDraft = false,
): Promise<void> {
  await session.watch(id, keepsDraft).catch((error: unknown) => {
    if (!hasStatus(error, 404)) return couldNot(`show the simulation ${id}`)(error);
    showTab("missions");
    throw new Error(`The server has no simulation "${id}". It may have ended. Choose another.`);
  });
}

/** `running` is given when the page has just loaded, and lists the server's simulations. */
export async function openAddress(
  session: Session,
  examples: Example[],
  running?: Status[],
): Promise<void> {
  const { drafts } = session;
  const { simulation, example: name, mission } = readAddress();
  const example = examples.find((it) => it.name === name);
  const named = drafts.find(mission);
  const isBare = !simulation && !name && !mission;
  if (running) {
    // Whatever comes of the address, the editor has a mission.
    const first =
      named ?? (example && draftOf(example)) ?? (isBare ? drafts.lastOpen() : undefined);
    drafts.open(first ?? draftOf(examples[0]));
  } else if (named) session.open(named);

  if (simulation) return watchSimulation(session, simulation, named !== undefined);
  if ((name && !example) || (mission && !named && !example)) {
    showTab("missions");
    throw new Error(
      name
        ? `There is no example "${name}". Choose one here.`
        : "That mission is kept only in the browser that wrote it. To share a flight, use Export → Copy link.",
    );
  }
  if (!running) {
    if (example) await flyExample(session, example);
    else if (named) await session.fly();
  } else if (isBare && running.some(({ id }) => id === "default")) {
    await watchSimulation(session, "default", true);
  } else if (!(await session.resume(running))) await session.fly();
}
