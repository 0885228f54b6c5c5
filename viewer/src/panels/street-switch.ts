/** The one thing that contacts anyone but this server, and only after a click. */

import type { Stage } from "../draw/stage";
import type { Session } from "../session";
import { byId } from "./dom";
import { attempt, clearNotice, notify, report } from "./notice";

/** Holds the style that was agreed to, so that another style needs another click. */
const AGREED_KEY = "swarmtrack.streets";

export function setUpStreets(session: Session, stage: Stage, style: string | null): void {
  const button = byId("streets", HTMLButtonElement);
  if (style === null) return;
  const { host } = new URL(style);
  button.hidden = false;
  button.title = `Load the street map from ${host}, which then learns what area you look at (M)`;

  const settled = (failure?: string): void => {
    if (failure === undefined) return clearNotice("streets");
    notify(`The street map from ${host} did not load: ${failure}`, { topic: "streets" });
  };
  const isWanted = (): boolean =>
    localStorage.getItem(AGREED_KEY) === style && session.flight?.ground.isMapped === true;
  const apply = async (): Promise<void> => {
    const module = isWanted() ? await import("../draw/streets") : undefined;
    button.ariaPressed = String(isWanted());
    if (module && isWanted()) {
      const [under, credit] = [byId("map"), byId("credit")];
      stage.streets ??= new module.Streets(under, credit, style, stage.camera.view, settled);
    } else if (!isWanted()) {
      stage.streets?.remove();
      stage.streets = undefined;
      clearNotice("streets");
    }
  };
  button.onclick = () => {
    if (isWanted()) localStorage.removeItem(AGREED_KEY);
    else localStorage.setItem(AGREED_KEY, style);
    attempt(apply);
  };
  session.onFlight.push(({ ground }) => {
    button.disabled = !ground.isMapped;
    apply().catch(report);
  });
}
