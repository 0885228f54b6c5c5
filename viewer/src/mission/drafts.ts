/**
 * The mission that is open, and the user's others. Each change is stored in the browser at once, and
 * opening another mission never overwrites one.
 */

import { browserStorage, uniqueId } from "../storage";

const KEY_PREFIX = "swarmtrack.mission.";
const LAST_OPEN_KEY = "swarmtrack.last-mission";
const MOST_UNDO_STEPS = 50;

export interface Draft {
  readonly id: string;
  readonly title: string;
  readonly text: string;
  /** The example's name, while the text is still the example's. */
  readonly example?: string;
  /** When the user last changed it. Only such a draft is theirs, and is stored. */
  readonly changed_ms?: number;
  /** For each file that was dropped on it, the hash of the zone that the file became. */
  readonly droppedZones?: Record<string, number>;
}

export type DraftContent = Pick<Draft, "text" | "droppedZones">;

export const isUsers = (draft: Draft): boolean => draft.changed_ms !== undefined;

export function newDraft(fields: Omit<Draft, "id">): Draft {
  return { id: uniqueId(), ...fields };
}

export class Drafts {
  current = newDraft({ title: "Your mission", text: "" });
  readonly onChange: (() => void)[] = [];
  /** Drafts that the browser would not store. They last only as long as the page. */
  private readonly unstored = new Map<string, Draft>();
  private readonly undoSteps: Draft[] = [];
  private readonly redoSteps: Draft[] = [];

  constructor() {
    // Another tab has this draft open too. Without this, each would overwrite the other's typing.
    addEventListener("storage", ({ key }) => {
      const changed = key === KEY_PREFIX + this.current.id && this.find(this.current.id);
      if (changed) this.show(changed);
    });
    addEventListener("beforeunload", (event) => this.hasUnstored && event.preventDefault());
  }

  get hasUnstored(): boolean {
    return this.unstored.size > 0;
  }

  get canUndo(): boolean {
    return this.undoSteps.length > 0;
  }

  get canRedo(): boolean {
    return this.redoSteps.length > 0;
  }

  find(id: string | undefined): Draft | undefined {
    if (id === undefined) return undefined;
    return this.unstored.get(id) ?? browserStorage.read<Draft>(KEY_PREFIX + id);
  }

  /** The user's draft that was open when this browser last had the page. */
  lastOpen(): Draft | undefined {
    return this.find(browserStorage.read<string>(LAST_OPEN_KEY));
  }

  /** The user's drafts, newest first. */
  all(): Draft[] {
    const keys = browserStorage.keys().filter((key) => key.startsWith(KEY_PREFIX));
    const ids = [...keys.map((key) => key.slice(KEY_PREFIX.length)), ...this.unstored.keys()];
    return [...new Set(ids)]
      .flatMap((id) => this.find(id) ?? [])
      .sort((one, other) => (other.changed_ms ?? 0) - (one.changed_ms ?? 0));
  }

  /** A draft of the user's with this text. Opening one file twice does not make two. */
  withText(title: string, change: DraftContent): Draft {
    const same = this.all().find((draft) => draft.title === title && draft.text === change.text);
    return same ?? newDraft({ title, ...change, changed_ms: Date.now() });
  }

  open(draft: Draft): void {
    if (draft.id !== this.current.id) this.rememberStep();
    this.replace(draft);
  }

  /** For typing, which the text area itself can undo. */
  type(text: string): void {
    // Redoing now would overwrite what has been typed.
    this.redoSteps.length = 0;
    this.replace(this.changed({ text }));
  }

  /** For a change that the page makes for the user. */
  edit(change: DraftContent): void {
    if (change.text === this.current.text) return;
    this.rememberStep();
    this.replace(this.changed(change));
  }

  undo(): void {
    this.step(this.undoSteps, this.redoSteps);
  }

  redo(): void {
    this.step(this.redoSteps, this.undoSteps);
  }

  /** Takes back a `delete`, unless the draft has been changed since. */
  restore(draft: Draft): void {
    if (this.find(draft.id)) return;
    this.store(draft);
    this.show(draft.id === this.current.id ? draft : this.current);
  }

  /** The open draft stays in the editor, and is stored again if it is changed. */
  delete(id: string): void {
    this.forget(id);
    // That may have made room.
    this.unstored.forEach((draft) => this.store(draft));
    this.show(id === this.current.id ? { ...this.current, changed_ms: undefined } : this.current);
  }

  private store(draft: Draft): void {
    if (browserStorage.write(KEY_PREFIX + draft.id, draft)) this.unstored.delete(draft.id);
    else this.unstored.set(draft.id, draft);
  }

  private forget(id: string): void {
    browserStorage.remove(KEY_PREFIX + id);
    this.unstored.delete(id);
  }

  private changed(change: DraftContent): Draft {
    return { ...this.current, ...change, example: undefined, changed_ms: Date.now() };
  }

  private rememberStep(): void {
    this.redoSteps.length = 0;
    if (this.current.text === "") return;
    if (this.undoSteps.push(this.current) > MOST_UNDO_STEPS) this.undoSteps.shift();
  }

  private step(from: Draft[], to: Draft[]): void {
    const draft = from.pop();
    if (!draft) return;
    to.push(this.current);
    // Another draft may have been changed since, here or in another tab.
    if (draft.id !== this.current.id) return this.replace(this.find(draft.id) ?? draft);
    if (!isUsers(draft)) this.forget(draft.id);
    this.replace(draft);
  }

  private replace(draft: Draft): void {
    // Looking at an example leaves the user's last mission as the one to come back to.
    if (isUsers(draft)) {
      this.store(draft);
      browserStorage.write(LAST_OPEN_KEY, draft.id);
    }
    this.show(draft);
  }

  private show(draft: Draft): void {
    this.current = draft;
    this.onChange.forEach((tell) => tell());
  }
}
