/** Takes files that are dropped on the page or chosen in its dialog, and tells what came of them. */

import type { Renderer } from "../draw/renderer";
import type { Point } from "../flight/projection";
import type { LatLon } from "../mission/origin";
import { FileOpener } from "../open-files";
import type { Session } from "../session";
import { byId } from "./dom";
import { clearNotice, notify, report } from "./notice";

/** What is farther from the origin can be no part of the flight. */
const REACH_M = 500_000;

/** The camera looks at these for every picture. */
const MOST_FRAMED_POINTS = 1000;

export function setUpDrops(session: Session, renderer: Renderer): void {
  const lookAt = (places: LatLon[]): void => {
    const { flight } = session;
    if (!flight) return;
    const points = places
      .map(({ lat, lon }) => flight.projection.toMeters(lon, lat))
      .filter((meters) => Math.hypot(...meters) < REACH_M)
      .map((meters): Point => [...meters, flight.mission.airspace.ceiling_m]);
    const step = Math.ceil(points.length / MOST_FRAMED_POINTS);
    if (points.length > 0) renderer.camera.follow(points.filter((_, at) => at % step === 0));
  };
  const open = async (files: File[]): Promise<void> => {
    clearNotice("failure");
    notify(`Reading ${files.map(({ name }) => name).join(", ")}…`, { topic: "files" });
    const opener = new FileOpener(session);
    await opener.open(files);
    lookAt(opener.places);
    clearNotice("files");
    const { done, cautions, action } = opener;
    const text = [...done, ...cautions].join("\n");
    if (text) notify(text, { topic: cautions.size > 0 ? "files" : undefined, action });
  };
  // One drop at a time, since each builds on the mission that the one before left.
  let last = Promise.resolve();
  const openInTurn = (files: File[]): void =>
    void (last = last.then(() => open(files)).catch(report));

  addEventListener("dragover", (event) => {
    if (!event.dataTransfer?.types.includes("Files")) return;
    event.preventDefault();
    document.body.classList.add("dropping");
  });
  addEventListener("dragleave", () => document.body.classList.remove("dropping"));
  addEventListener("drop", (event) => {
    document.body.classList.remove("dropping");
    if (!event.dataTransfer?.files.length) return;
    event.preventDefault();
    openInTurn([...event.dataTransfer.files]);
  });
  const input = byId("file", HTMLInputElement);
  byId("open").onclick = () => input.click();
  input.onchange = () => {
    openInTurn([...(input.files ?? [])]);
    input.value = "";
  };
}
