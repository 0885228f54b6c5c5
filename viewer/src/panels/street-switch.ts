/** The one thing that contacts anyone but this server, and only after a click. */

import type { Renderer } from "../draw/renderer";
import type { Session } from "../session";
import { browserStorage } from "../storage";
import { byId } from "./dom";
import { attempt, clearNotice, notify, report } from "./notice";

/** Holds the style that was agreed to, so that another style needs another click. */
const AGREED_KEY = "swarmtrack.streets";

export function setUpStreets(session: Session, renderer: Renderer, style: string | null): void {
  const button = byId("streets", HTMLButtonElement);
  if (style === null) return;
  const { host } = new URL(style);
  button.hidden = false;
  button.title = `Load the street map from ${host}, which then learns what area you look at (M)`;

  const settled = (failure?: string): void => {
    if (failure === undefined) return clearNotice("streets");
    notify(`The street map from ${host} did not load: ${failure}`, { topic: "streets" });
  };
  let isOn = browserStorage.read<string>(AGREED_KEY) === style;
  const isWanted = (): boolean => isOn && session.flight?.projection.isMapped === true;
  const apply = async (): Promise<void> => {
    const module = isWanted() ? await import("../draw/streets") : undefined;
    button.ariaPressed = String(isWanted());
    if (module && isWanted()) {
      const [under, credit] = [byId("map"), byId("credit")];
      renderer.streets ??= new module.Streets(under, credit, style, renderer.camera.view, settled);
    } else if (!isWanted()) {
      renderer.streets?.remove();
      renderer.streets = undefined;
      clearNotice("streets");
    }
  };
  button.onclick = () => {
    isOn = !isOn;
    if (isOn) browserStorage.write(AGREED_KEY, style);
    else browserStorage.remove(AGREED_KEY);
    attempt(apply);
  };
  session.onFlight.push(({ projection }) => {
    button.disabled = !projection.isMapped;
    apply().catch(report);
  });
}
