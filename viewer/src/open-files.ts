/** What the user's files do to the session. Whatever they bring goes into the mission's text. */

import { isRefusal } from "./api/client";
import type { ProblemDetails } from "./api/types";
import { type Draft, type DraftContent, isUsers } from "./mission/drafts";
import { type MissionFile, type PartsFile, readFile } from "./mission/files";
import { describeMistake, mistakesIn } from "./mission/mistakes";
import { type LatLon, originOf } from "./mission/origin";
import { droppedZonesOf, extentOf, isWithin, missionFor, withParts } from "./mission/parts";
import { MissionText } from "./mission/text";
import type { Action } from "./panels/notice";
import type { Session } from "./session";
import { counted } from "./words";

/** A file that is farther than this from the open mission's origin gets a mission of its own. */
const NEAR_M = 30_000;

/** Opens the files of one drop, and gathers what the user should be told. */
export class FileOpener {
  readonly done: string[] = [];
  /** Warnings and failures. */
  readonly cautions = new Set<string>();
  action: Action | undefined;
  /** Where the zones and routes are. */
  places: LatLon[] = [];

  constructor(private readonly session: Session) {}

  /** Missions go first, so that the zones and routes beside one join it. */
  async open(files: File[]): Promise<void> {
    const read: (MissionFile | PartsFile)[] = [];
    const fail = (error: unknown): void => void this.cautions.add((error as Error).message);
    for (const file of files) {
      await readFile(this.session.client, file).then((it) => read.push(it), fail);
    }
    for (const file of read) if ("text" in file) await this.openMission(file).catch(fail);
    for (const file of read) if (!("text" in file)) await this.addParts(file).catch(fail);
  }

  /** Zones that were dropped before it come along, if they are near and leave it a way to fly. */
  private async openMission({ name, text }: MissionFile): Promise<void> {
    const { session } = this;
    const old = session.drafts.current;
    const zones = droppedZonesOf(old);
    let near = zones.filter((file) => isNear(text, file));
    const withZones = near.reduce<DraftContent>(withParts, { text });
    if (near.length > 0 && (await session.flyOther(session.drafts.withText(name, withZones))))
      near = [];
    if (near.length === 0) {
      const draft = session.drafts.withText(name, { text });
      const problem = await session.flyOther(draft);
      if (problem) return this.refused(draft, problem);
    }
    for (const file of zones) {
      if (near.includes(file)) this.done.push(`${name} now has the zones of ${file.name} too.`);
      else
        this.cautions.add(
          `The zones of ${file.name} do not fit ${name}, and stay in "${old.title}".`,
        );
    }
  }

  /** A refused file takes the editor only if that holds nothing of the user's. */
  private async refused(draft: Draft, problem: ProblemDetails): Promise<void> {
    const edit = (): Promise<boolean> => (this.session.open(draft), this.session.fly());
    if (!isUsers(this.session.drafts.current)) return void (await edit());
    this.cautions.add(`${draft.title} cannot be flown. ${firstMistake(draft.text, problem)}`);
    this.action = [`Edit ${draft.title}`, edit];
  }

  private async addParts(file: PartsFile): Promise<void> {
    this.warn(file, file.warnings);
    const { session } = this;
    if (!isNear(session.drafts.current.text, file) && this.isNearFlight(file)) session.openFlown();
    if (isNear(session.drafts.current.text, file) && (await this.join(file))) {
      this.places = this.places.concat(extentOf(file));
    } else {
      await this.flyAlone(file);
      this.places = extentOf(file);
    }
  }

  /** Adds a file to the open mission. Returns false if a route or a fence cannot be part of that. */
  private async join(file: PartsFile): Promise<boolean> {
    const { session } = this;
    const old = session.drafts.current;
    const content = withParts(old, file);
    if (content.text === old.text) {
      this.done.push(`The mission already has ${partsOf(file)} of ${file.name}.`);
      return true;
    }
    const problem = await this.check(content.text);
    const mistake = problem && firstMistake(content.text, problem);
    const isOnlyZones = !file.boundary && file.routes.length === 0;
    if (problem && !isOnlyZones) {
      const [{ path, message }] = mistakesIn(content.text, problem);
      this.cautions.add(`${file.name} does not fit "${old.title}", where ${path} ${message}.`);
      return false;
    }
    const isNewFile = !droppedZonesOf(old).some(({ name }) => name === file.name);
    if (isOnlyZones && isNewFile && (await this.addToFlight(file))) {
      session.editAsFlown(content);
      if (mistake)
        this.cautions.add(`The mission needs a change before it flies again. ${mistake}`);
    } else {
      session.drafts.edit(content);
      await session.fly();
    }
    this.done.push(`Added ${partsOf(file)} of ${file.name} to the mission.`);
    return true;
  }

  /** Zones can join a flight without starting it over. Returns whether they did. */
  private async addToFlight(file: PartsFile): Promise<boolean> {
    const { flight, relation } = this.session;
    // A text that has changed may have lost zones that the flight still has, which would double.
    if (!flight || flight.isOver || relation === "changed" || !this.isNearFlight(file))
      return false;
    try {
      const { warnings = [] } = await flight.command({ do: "add", zone: { area: file.area } });
      this.warn(file, warnings);
      if (flight.playback.review) flight.playback.goLive();
      return true;
    } catch (error) {
      if (isRefusal(error)) return false;
      throw error;
    }
  }

  private isNearFlight(file: PartsFile): boolean {
    const origin = this.session.flight?.projection.origin;
    return (
      origin !== undefined && isWithin(NEAR_M, { lat: origin[1], lon: origin[0] }, extentOf(file))
    );
  }

  /** A route that runs through the file's own zones or fence is flown as it stands. */
  private async flyAlone(file: PartsFile): Promise<void> {
    const { session } = this;
    const draftOf = (parts: PartsFile): Draft =>
      session.drafts.withText(file.name, missionFor(parts));
    const draft = draftOf(file);
    const problem = await session.flyOther(draft);
    if (problem) {
      const ignores = [file.area && "zones", file.boundary && "airspace"].filter(
        (it) => it !== null,
      );
      const canIgnore = file.routes.length > 0 && ignores.length > 0;
      if (!canIgnore || (await session.flyOther(draftOf({ ...file, ignores })))) {
        return this.refused(draft, problem);
      }
      this.cautions.add(
        `${file.name}: its route breaks its own zones or fence, so the drone ignores them.`,
      );
    }
    this.warn(file, session.flight?.status.warnings ?? []);
    this.done.push(`Made a mission of ${partsOf(file)} of ${file.name}.`);
  }

  /** Without their paths, which differ between reading a file and flying it. */
  private warn({ name }: PartsFile, warnings: string[]): void {
    for (const warning of warnings)
      this.cautions.add(`${name}: ${warning.replace(/^([\w.[\]]+: )+/, "")}`);
  }

  private async check(body: string): Promise<ProblemDetails | undefined> {
    try {
      await this.session.client.text("v1/check", { body });
      return undefined;
    } catch (error) {
      if (isRefusal(error)) return error.details;
      throw error;
    }
  }
}

function isNear(text: string, file: PartsFile): boolean {
  const mission = new MissionText(text);
  const origin = mission.isReadable ? originOf(mission) : undefined;
  return origin !== undefined && isWithin(NEAR_M, origin, extentOf(file));
}

function firstMistake(text: string, problem: ProblemDetails): string {
  return describeMistake(mistakesIn(text, problem)[0]);
}

function partsOf({ area, boundary, routes }: PartsFile): string {
  const route =
    routes.length > 1 ? `the ${counted(routes.length, "route")}` : routes[0] && "the route";
  const parts = [area && "the zones", boundary && "the fence", route];
  return new Intl.ListFormat("en").format(parts.filter((part) => typeof part === "string"));
}
