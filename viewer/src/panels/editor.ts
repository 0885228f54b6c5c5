/** The open mission's text, with the server's errors at their lines. */

import { isRefusal } from "../api/client";
import type { ProblemDetails } from "../api/types";
import { isUsers } from "../mission/drafts";
import { type Mistake, mistakesIn } from "../mission/mistakes";
import { isJson } from "../mission/text";
import type { Session } from "../session";
import { button, byId, download, element, setText } from "./dom";
import { attempt, clearNotice, notify } from "./notice";
import { showTab } from "./tabs";

/** The text is checked once typing has rested this long. */
const REST_MS = 700;

const RELATIONS = {
  flying: "",
  changed: " It has changed since it was flown.",
  unrelated: " It is not the flight on show.",
};

export class Editor {
  private readonly text = byId("mission", HTMLTextAreaElement);
  private timer = 0;
  /** The text that the marks are for, and whether they say that it is refused. */
  private marked = { text: "", isRefused: false };
  private hadUnstored = false;

  constructor(private readonly session: Session) {
    const { drafts } = session;
    this.text.oninput = () => drafts.type(this.text.value);
    this.text.onscroll = () => (byId("marks").style.top = `${-this.text.scrollTop}px`);
    this.text.onkeydown = ({ key, ctrlKey, metaKey }) => {
      if (key === "Enter" && (ctrlKey || metaKey)) byId("fly").click();
    };
    byId("fly").onclick = () => attempt(() => session.fly());
    byId("undo").onclick = () => drafts.undo();
    byId("redo").onclick = () => drafts.redo();
    byId("save").onclick = () => this.save();
    drafts.onChange.push(() => this.load());
    session.onRefusal.push((problem) => {
      clearTimeout(this.timer);
      showTab("editor");
      this.mark(problem);
    });
    session.onFlight.push(({ status }) => {
      if (session.relation === "flying") this.mark(undefined, status.warnings);
    });
  }

  update(): void {
    const { drafts, relation } = this.session;
    const isStored = isUsers(drafts.current) && !drafts.hasUnstored;
    const state = `${drafts.current.title}${isStored ? ", kept in this browser" : ""}.`;
    setText(byId("draft-state"), state + RELATIONS[relation]);
    button("undo").disabled = !drafts.canUndo;
    button("redo").disabled = !drafts.canRedo;
  }

  private load(): void {
    const { current, hasUnstored } = this.session.drafts;
    if (this.text.value !== current.text) this.text.value = current.text;
    if (!hasUnstored) clearNotice("storage");
    else if (!this.hadUnstored) {
      notify(
        "This browser's storage is full or blocked, so your mission lasts only as long as this " +
          "page. Save it as a file, or delete others under Missions.",
        { topic: "storage", action: ["Save", () => Promise.resolve(this.save())] },
      );
    }
    this.hadUnstored = hasUnstored;
    if (current.text === this.marked.text) return;
    this.mark(undefined);
    clearTimeout(this.timer);
    if (isUsers(current)) this.timer = window.setTimeout(() => void this.check(), REST_MS);
  }

  private save(): void {
    const { title, text } = this.session.drafts.current;
    const stem = title
      .replace(/\.\w+$/, "")
      .toLowerCase()
      .replaceAll(" ", "-");
    download(`${stem}.${isJson(text) ? "json" : "yaml"}`, new Blob([text]));
  }

  private async check(): Promise<void> {
    const { client, drafts } = this.session;
    const body = drafts.current.text;
    try {
      const { warnings } = await client.json<{ warnings: string[] }>("v1/check", { body });
      // A simulation has limits of its own, so its refusal outranks this answer.
      if (body === drafts.current.text && !this.marked.isRefused) this.mark(undefined, warnings);
    } catch (error) {
      if (isRefusal(error) && body === drafts.current.text) this.mark(error.details);
    }
  }

  private mark(problem: ProblemDetails | undefined, warnings: string[] = []): void {
    const { text } = this.session.drafts.current;
    const mistakes = problem ? mistakesIn(text, problem) : [];
    this.marked = { text, isRefused: problem !== undefined };
    const cautions = warnings.map((warning) => element("li", { className: "warning" }, warning));
    byId("errors").replaceChildren(...mistakes.map((it) => this.item(it)), ...cautions);
    byId("marks").replaceChildren(
      ...mistakes.map(({ line }) => {
        const mark = element("mark");
        mark.style.setProperty("--row", `${line - 1}`);
        return mark;
      }),
    );
    this.text.ariaInvalid = String(mistakes.length > 0);
    if (mistakes.length > 0 && document.activeElement !== this.text)
      this.scrollTo(mistakes[0].line);
  }

  private item({ line, path, message }: Mistake): HTMLElement {
    const where = element("b", {}, `Line ${line}${path && `, ${path}`}`);
    // The server's advice is for a script.
    const advice = path.endsWith(".file")
      ? "the server reads no file that a mission names; take this out, and drop that file on the page"
      : message;
    return element("li", {}, element("button", { onclick: () => this.goTo(line) }, where, advice));
  }

  private goTo(line: number): void {
    const lines = this.text.value.split("\n").slice(0, line);
    const end = lines.join("\n").length;
    this.text.focus();
    this.text.setSelectionRange(end - lines[lines.length - 1].trimStart().length, end);
    this.scrollTo(line);
  }

  private scrollTo(line: number): void {
    const line_px = parseFloat(getComputedStyle(this.text).lineHeight);
    this.text.scrollTop = line * line_px - this.text.clientHeight / 2;
  }
}
