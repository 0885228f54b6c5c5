/** Says what happened. A notice stays until its topic is settled or it is dismissed. */

import { byId, element } from "./dom";

const PASSING_MS = 5000;

export type Action = [label: string, run: () => Promise<unknown>];

interface Options {
  /** Without one, it passes by itself. */
  topic?: string;
  action?: Action;
}

const shown = new Map<string, HTMLElement>();

export function notify(text: string, { topic = "", action }: Options = {}): void {
  clearNotice(topic);
  const notice = element("div", { className: `notice ${topic}` }, element("span", {}, text));
  if (action) {
    const onclick = (): void => (notice.remove(), attempt(action[1]));
    notice.append(element("button", { onclick }, action[0]));
  }
  if (topic) {
    notice.append(element("button", { ariaLabel: "Dismiss", onclick: () => notice.remove() }, "×"));
  } else {
    setTimeout(() => notice.remove(), PASSING_MS);
  }
  shown.set(topic, notice);
  byId("notices").prepend(notice);
}

export function clearNotice(topic: string): void {
  shown.get(topic)?.remove();
}

export function report(error: unknown): void {
  notify(error instanceof Error ? error.message : String(error), { topic: "failure" });
}

/** For what the user asks for: a failure is shown, until the next thing that they ask. */
export function attempt(run: () => Promise<unknown> | undefined): void {
  clearNotice("failure");
  run()?.catch(report);
}

/** Browsers have a clipboard only on localhost and HTTPS. Elsewhere the text is shown to copy. */
export async function copy(text: string, what: string): Promise<void> {
  try {
    await navigator.clipboard.writeText(text);
    notify(`Copied ${what}.`);
  } catch {
    notify(`Copy ${what} from here: ${text}`, { topic: "copy" });
  }
}
