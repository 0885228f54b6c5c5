/** The mission's text, with the server's errors at their lines, and the origin box. */

import { Problem } from "../api/client";
import type { Flight } from "../flight/flight";
import type { Session, Source } from "../session";
import { byId, element } from "./dom";
import { linesOf, moved } from "./mission-text";
import { attempt } from "./notice";
import { showTab } from "./tabs";

const QUIET_MS = 700;

export class Editor {
  private readonly text = byId("mission", HTMLTextAreaElement);
  private readonly origin = byId("origin", HTMLInputElement);
  private title = "Your mission";
  private timer = 0;

  constructor(private readonly session: Session) {
    this.text.oninput = () => {
      clearTimeout(this.timer);
      byId("marks").replaceChildren();
      this.timer = window.setTimeout(() => attempt(() => this.check()), QUIET_MS);
    };
    this.text.onscroll = () => (byId("marks").style.top = `${-this.text.scrollTop}px`);
    this.text.onkeydown = ({ key, ctrlKey, metaKey }) => {
      if (key === "Enter" && (ctrlKey || metaKey)) byId("fly").click();
    };
    byId("fly").onclick = () =>
      attempt(() => this.fly({ title: this.title, text: this.text.value }));
    byId("origin-form").onsubmit = (event) => {
      event.preventDefault();
      attempt(() => this.move());
    };
    session.onFlight.push((flight) => this.follow(flight));
  }

  /** A mission that is refused opens in the editor, with the reasons. */
  async fly(source: Source): Promise<void> {
    clearTimeout(this.timer);
    try {
      await this.session.fly(source);
      this.load(source);
    } catch (error) {
      this.load(source);
      if (!isAboutMission(error)) throw error;
      showTab("editor");
      this.mark(error);
    }
  }

  private load({ title, text }: Source): void {
    this.title = title;
    if (this.text.value !== text) this.text.value = text;
    this.mark(undefined);
  }

  private follow({ scene, mission, status }: Flight): void {
    if (document.activeElement !== this.origin) {
      this.origin.value = `${scene.origin[1]}, ${scene.origin[0]}`;
    }
    if (this.session.source) return;
    // Its duration is only the time that had been flown.
    const text = JSON.stringify({ ...mission, duration_s: undefined }, null, 2);
    this.load({ title: `Copy of ${status.id}`, text });
  }

  private async move(): Promise<void> {
    const numbers = this.origin.value
      .trim()
      .split(/[\s,;]+/)
      .map(Number);
    if (numbers.length !== 2 || !numbers.every(Number.isFinite)) {
      throw new Error(
        `The origin "${this.origin.value}" is not a latitude and a longitude, such as 51.5, -0.12.`,
      );
    }
    await this.fly({ title: this.title, text: moved(this.text.value, numbers[0], numbers[1]) });
  }

  private async check(): Promise<void> {
    const body = this.text.value;
    try {
      const { warnings } = await this.session.client.json<{ warnings: string[] }>("v1/check", {
        body,
      });
      if (body === this.text.value) this.mark(undefined, warnings);
    } catch (error) {
      if (!isAboutMission(error)) throw error;
      if (body === this.text.value) this.mark(error);
    }
  }

  private mark(problem: Problem | undefined, warnings: string[] = []): void {
    const whole = problem ? [{ path: "", message: problem.message }] : [];
    const errors = problem?.errors.length ? problem.errors : whole;
    const lines = linesOf(
      this.text.value,
      errors.map(({ path }) => path),
    );
    const items = errors.map(({ path, message }, index) => {
      // Text that cannot be parsed has no fields, and the server names the line itself.
      const line = (lines[index] = +((!path && /line (\d+)/.exec(message)?.[1]) || lines[index]));
      const where = element("b", {}, `Line ${line}${path && `, ${path}`}`);
      return element(
        "li",
        {},
        element("button", { onclick: () => this.goTo(line) }, where, message),
      );
    });
    const cautions = warnings.map((warning) => element("li", { className: "warning" }, warning));
    byId("errors").replaceChildren(...items, ...cautions);
    byId("marks").replaceChildren(
      ...lines.map((line) => {
        const mark = element("mark");
        mark.style.setProperty("--line", `${line - 1}`);
        return mark;
      }),
    );
    this.text.ariaInvalid = String(errors.length > 0);
    if (lines.length > 0 && document.activeElement !== this.text) this.scrollTo(lines[0]);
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

function isAboutMission(error: unknown): error is Problem {
  return error instanceof Problem && [400, 413, 422].includes(error.status);
}
