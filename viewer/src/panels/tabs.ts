/** The side panel's tabs. */

import { byId } from "./dom";

const TABS = ["steer", "missions", "editor", "events", "export"] as const;

/** Afterward, the window gets the event `tabshown`. */
export function showTab(shown: (typeof TABS)[number]): void {
  for (const name of TABS) {
    const tab = byId(`${name}-tab`);
    tab.ariaSelected = String(name === shown);
    tab.tabIndex = name === shown ? 0 : -1;
    byId(name).hidden = name !== shown;
  }
  dispatchEvent(new Event("tabshown"));
}

export function setUpTabs(): void {
  TABS.forEach((name, index) => {
    const tab = byId(`${name}-tab`);
    tab.onclick = () => showTab(name);
    tab.onkeydown = ({ key }) => {
      if (key !== "ArrowLeft" && key !== "ArrowRight") return;
      const next = TABS[(index + (key === "ArrowLeft" ? TABS.length - 1 : 1)) % TABS.length];
      showTab(next);
      byId(`${next}-tab`).focus();
    };
  });
  showTab("steer");
}
