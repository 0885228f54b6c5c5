/**
 * The page's one model: the open mission, the flight on show, and how the two belong together. The
 * editor, the title and the address are all written from it.
 */

import type { Ending } from "swarmtrack-client";
import { writeAddress } from "./address";
import { type Client, hasStatus, isRefusal, simulationPath } from "./api/client";
import { couldNot } from "./api/refusals";
import type { ProblemDetails, Status } from "./api/types";
import { Flight } from "./flight/flight";
import { type Draft, type DraftContent, Drafts, isUsers, newDraft } from "./mission/drafts";
import { withFields } from "./mission/resolved";
import { MissionText } from "./mission/text";
import { type Ownership, forgetLeft, isSteered, leave, release, takeBack } from "./ownership";
import { clearNotice, notify, report } from "./panels/notice";
import { hash } from "./words";

/** A flight on show, and where it came from. */
interface Shown {
  flight: Flight;
  /** The draft as it was flown, or the copy of a mission that somebody else started. */
  flown: Draft;
  /** Only if this page started it. */
  owned?: Ownership;
}

/** How the open mission stands to the flight on show. */
type Relation = "flying" | "changed" | "unrelated";

export class Session {
  readonly drafts = new Drafts();
  /** Until the page has acted on its first address. */
  isLoading = true;
  readonly onFlight: ((flight: Flight) => void)[] = [];
  /** The server has refused to fly the open mission. */
  readonly onRefusal: ((problem: ProblemDetails) => void)[] = [];
  private shown: Shown | undefined;
  /** Counts the requests for a flight. Only the latest is shown. */
  private turn = 0;
  /** Whether a flight has been asked for, and is not on show yet. */
  private isStarting = false;

  constructor(readonly client: Client) {
    this.drafts.onChange.push(() => this.updateAddress());
    addEventListener("pagehide", () => {
      const { flight, flown, owned } = this.shown ?? {};
      flight?.close();
      if (flight && flown && owned) leave(client, flight, owned, flown, this.drafts.current);
    });
    addEventListener("pageshow", ({ persisted }) => persisted && location.reload());
  }

  get flight(): Flight | undefined {
    return this.shown?.flight;
  }

  get title(): string {
    if (this.isStarting || (this.isLoading && !this.shown)) return "Starting…";
    if (!this.shown) return "Nothing is flying";
    const { flight, flown, owned } = this.shown;
    return owned ? flown.title : `Simulation ${flight.status.id}`;
  }

  get relation(): Relation {
    const { id, text } = this.drafts.current;
    if (this.shown?.flown.id !== id) return "unrelated";
    return this.shown.flown.text === text ? "flying" : "changed";
  }

  /** Flies the open mission. Returns whether it flies: if it is refused, the old flight goes on. */
  async fly(): Promise<boolean> {
    const draft = this.drafts.current;
    const problem = await this.start(draft);
    if (problem && this.drafts.current.text === draft.text) {
      this.onRefusal.forEach((tell) => tell(problem));
    }
    return !problem;
  }

  /** Opens another mission and flies it. If that is refused, it changes nothing, and says why. */
  async flyOther(draft: Draft): Promise<ProblemDetails | undefined> {
    return this.start(draft, () => this.open(draft));
  }

  /** Opens another mission. The user's own stays stored, and a notice leads back to it. */
  open(draft: Draft): void {
    const old = this.drafts.current;
    this.drafts.open(draft);
    if (old.id === draft.id) return;
    clearNotice("kept");
    if (!isUsers(old)) return;
    const back = async (): Promise<void> => {
      this.open(this.drafts.find(old.id) ?? old);
      await this.fly();
    };
    notify(`Your mission "${old.title}" is kept under Missions.`, {
      topic: "kept",
      action: ["Undo", back],
    });
  }

  /** Opens the mission of the flight on show, if another is open. */
  openFlown(): void {
    if (!this.shown || this.relation !== "unrelated") return;
    this.open(this.drafts.find(this.shown.flown.id) ?? this.shown.flown);
  }

  /** For a change to the text that the flight on show has had as a command. */
  editAsFlown(content: DraftContent): void {
    const wasFlying = this.relation === "flying";
    this.drafts.edit(content);
    if (wasFlying && this.shown) this.shown.flown = this.drafts.current;
  }

  /**
   * Makes such a change, unless the open mission is not the flight's or has a syntax error. Returns
   * whether the text changed.
   */
  changeText(change: (mission: MissionText) => MissionText): boolean {
    const mission = new MissionText(this.drafts.current.text);
    if (this.relation === "unrelated" || !mission.isReadable) return false;
    const { text } = change(mission);
    this.editAsFlown({ text });
    return text !== mission.text;
  }

  /** Shows a simulation that is on the server. A copy of its mission opens, unless `keepsDraft`. */
  async watch(id: string, keepsDraft = false): Promise<void> {
    const isOnShow = this.flight?.status.id === id && this.flight.isOnServer;
    if (isOnShow) return this.updateAddress();
    await this.inTurn(async (isLatest) => {
      const flight = await this.connect(id);
      if (!isLatest()) return flight.close();
      forgetLeft(id);
      // Its duration is only the time that has been flown.
      const text = `${withFields(flight.missionText, { duration_s: undefined }, 2)}\n`;
      const flown = newDraft({ title: `Copy of ${id}`, text });
      this.show({ flight, flown });
      if (!keepsDraft || !isUsers(this.drafts.current)) this.open(flown);
    });
  }

  /** After a reload, shows the steered flight of the open mission again. Returns whether it did. */
  async resume(running: Status[]): Promise<boolean> {
    const draft = this.drafts.current;
    const left = takeBack(draft, running);
    if (!left) return false;
    const flight = await this.connect(left.id);
    flight.commandPrefix = left.commandPrefix;
    // Of a text that has changed since, only the hash is known.
    const flown = hash(draft.text) === left.textHash ? draft : { ...draft, text: "" };
    this.show({ flight, flown, owned: left });
    if (left.wasRunning) await flight.pace({ paused: false });
    return true;
  }

  /** The flight's link has been copied. Somebody may be using it from now on, so it is kept. */
  markShared(): void {
    if (this.shown?.owned) this.shown.owned.isLinkCopied = true;
  }

  /** Writes the address that leads back to what is open. */
  updateAddress(): void {
    const draft = this.drafts.current;
    const mission = isUsers(draft) ? draft.id : undefined;
    if (this.shown && !this.shown.owned) {
      writeAddress({ simulation: this.shown.flight.status.id, mission });
    } else if (this.shown || mission) {
      writeAddress({ example: draft.example, mission });
    }
  }

  /** Starts a simulation of a draft and shows it. Returns the reason if the draft is refused. */
  private async start(flown: Draft, onShown?: () => void): Promise<ProblemDetails | undefined> {
    try {
      await this.inTurn(async (isLatest) => {
        const { id } = await this.client.json<Status>("v1/simulations", { body: flown.text });
        const stop = (): void =>
          this.client.sendAndForget(simulationPath(id), { method: "DELETE" });
        if (!isLatest()) return stop();
        const flight = await this.connect(id).catch((error: unknown) => {
          stop();
          throw error;
        });
        if (!isLatest()) return (flight.close(), stop());
        const owned = { scheduled: flight.mission.commands.length, isLinkCopied: false };
        this.show({ flight, flown, owned });
        onShown?.();
      });
      return undefined;
    } catch (error) {
      return isRefusal(error) ? error.details : couldNot(`fly ${flown.title}`)(error);
    }
  }

  private async inTurn(change: (isLatest: () => boolean) => Promise<void>): Promise<void> {
    const turn = ++this.turn;
    this.isStarting = true;
    try {
      await change(() => turn === this.turn);
    } finally {
      if (turn === this.turn) this.isStarting = false;
    }
  }

  private async connect(id: string): Promise<Flight> {
    const flight: Flight = await Flight.open(this.client, id, {
      connected: (isConnected) => {
        if (isConnected) clearNotice("flight");
        else notify("The connection to the server is lost. Trying again…", { topic: "flight" });
      },
      ended: (ending, reason) => {
        if (this.shown?.flight === flight) this.ended(this.shown, ending, reason).catch(report);
      },
      replayFailed: (error) => {
        const reason = error instanceof Error ? error.message : String(error);
        report(`The server could not fly this part again, so the picture is rough: ${reason}`);
      },
    });
    return flight;
  }

  private show(shown: Shown): void {
    const { flight: old, owned } = this.shown ?? {};
    [this.shown, this.isStarting] = [shown, false];
    old?.close();
    for (const topic of ["flight", "warnings", "shared"]) clearNotice(topic);
    if (old && owned) {
      const text = `The shared simulation ${old.status.id} is still on the server, under Missions.`;
      const tell = (stays: boolean): unknown => stays && notify(text, { topic: "shared" });
      release(this.client, old, owned).then(tell, report);
    }
    this.updateAddress();
    this.onFlight.forEach((tell) => tell(shown.flight));
  }

  /** A flight that has ended stays on show, to be looked over and exported. */
  private async ended(shown: Shown, ending: Ending, reason: string): Promise<void> {
    if (ending === "gone" && !this.isStarting && (await this.restart(shown))) {
      return notify("The server restarted, so the mission has begun again.");
    }
    const text = {
      finished: "The mission is over. Go back over it on the timeline, or take it under Export.",
      deleted: "This simulation was deleted on the server.",
      failed: `The simulation failed: ${reason || "the server's log says why"}.`,
      refused: `The server refused to show this simulation: ${reason}.`,
      lost: `The connection to the server is lost: ${reason}.`,
      gone: "The server no longer has this simulation. What was flown is still under Export.",
    }[ending];
    const again = async (): Promise<void> => {
      this.openFlown();
      await this.fly();
    };
    notify(text, { topic: "flight", action: ["Fly again", again] });
  }

  /** Goes on after the server has lost the flight, unless that would drop the user's steering. */
  private async restart({ flight, flown, owned }: Shown): Promise<boolean> {
    if (owned) return !isSteered(flight, owned) && flown.text !== "" && !(await this.start(flown));
    try {
      await this.watch(flight.status.id, true);
      return true;
    } catch (error) {
      if (hasStatus(error, 404)) return false;
      throw error;
    }
  }
}
