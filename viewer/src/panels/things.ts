/** Zones, effectors, pads and tethers are added to and removed from the flight and its text alike. */

import { couldNot } from "../api/refusals";
import type { Picture } from "../draw/renderer";
import type { Flight } from "../flight/flight";
import type { Session } from "../session";
import { counted, spaced } from "../words";
import { byId, element, fill } from "./dom";
import { attempt, notify } from "./notice";

const ROLES = ["zone", "effector", "modifier_pad", "tether"] as const;

/** A file may bring thousands of zones. The newest are listed. */
const MOST_LISTED = 60;

export type Role = (typeof ROLES)[number];

function thingsOf({ scene }: Flight): { role: string; name: string }[] {
  const things = scene.features.flatMap(({ properties: { role, name } }) =>
    name && (ROLES as readonly string[]).includes(role) ? [[name, { role, name }] as const] : [],
  );
  // A zone with several layers is several Features of one name.
  return [...new Map(things).values()];
}

export async function addThing(
  session: Session,
  flight: Flight,
  role: Role,
  fields: object,
): Promise<void> {
  const taken = new Set(thingsOf(flight).map(({ name }) => name));
  const isTaken = (name: string): boolean =>
    taken.has(name) || session.drafts.current.text.includes(name);
  let number = 1;
  while (isTaken(`${role}${number}`)) number++;
  const thing = { name: `${role}${number}`, ...fields };
  await flight.command({ do: "add", [role]: thing }).catch(couldNot(`place the ${spaced(role)}`));
  const isInText =
    flight === session.flight && session.changeText((it) => it.append(`${role}s`, thing));
  notify(`Added ${thing.name} to the flight${isInText ? " and to its mission" : ""}.`);
}

async function removeThing(
  session: Session,
  flight: Flight,
  role: string,
  name: string,
): Promise<void> {
  await flight.command({ do: "remove", name }).catch(couldNot(`remove ${name}`));
  const list = `${role}s`;
  const isOutOfText =
    flight === session.flight &&
    session.changeText((mission) => {
      const index = mission
        .items(list)
        .findIndex((_, at) => mission.get(list, at, "name") === name);
      return index < 0 ? mission : mission.remove(list, index);
    });
  const where = isOutOfText
    ? "the flight and from its mission"
    : "this flight, but not from the mission's text";
  notify(`Removed ${name} from ${where}.`);
}

export class ThingList {
  private madeFrom: unknown;

  constructor(private readonly session: Session) {}

  update({ flight }: Picture): void {
    byId("things", HTMLFieldSetElement).disabled = !flight.canSteer;
    if (flight.scene === this.madeFrom) return;
    this.madeFrom = flight.scene;
    const things = thingsOf(flight);
    byId("things-section").hidden = things.length === 0;
    const unlisted = things.length - MOST_LISTED;
    fill(
      byId("things"),
      [...things.slice(-MOST_LISTED), ...(unlisted > 0 ? [unlisted] : [])],
      (thing) => {
        if (typeof thing === "number") return element("p", {}, `and ${counted(thing, "other")}`);
        const { session } = this;
        const onclick = (): void =>
          attempt(
            () => session.flight && removeThing(session, session.flight, thing.role, thing.name),
          );
        return element("button", { ariaLabel: `Remove ${thing.name}`, onclick }, `${thing.name} ×`);
      },
    );
  }
}
