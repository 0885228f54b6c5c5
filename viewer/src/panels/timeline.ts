/**
 * Pause, the time scale and the timeline. Live, the first two act on the simulation, for everyone.
 * In a review they act only on this page's picture.
 */

import { couldNot } from "../api/refusals";
import type { Picture } from "../draw/renderer";
import type { LoggedEvent, Severity } from "../flight/event-log";
import type { Flight } from "../flight/flight";
import type { Session } from "../session";
import { clock } from "../words";
import { button, byId, element, fill, setText } from "./dom";
import { attempt } from "./notice";
import { trackHolding } from "./slider";

const TIME_SCALES = [0.25, 0.5, 1, 2, 4, 8, 16, 64];
const MOST_MARKS = 150;
const RANKS: Record<Severity, number> = { routine: 0, notable: 1, alert: 2 };

/** Where the arrow keys move the timeline by, unless a hundredth of it is more. */
const KEY_STEP_S = 1;
const KEY_DIRECTIONS: Partial<Record<string, number>> = {
  ArrowLeft: -1,
  ArrowDown: -1,
  ArrowRight: 1,
  ArrowUp: 1,
};

export class Timeline {
  private readonly timeScale = byId("time-scale", HTMLSelectElement);
  private readonly slider = byId("timeline", HTMLInputElement);
  private readonly isHeld = trackHolding(this.slider);
  private unansweredChanges = 0;
  private marksFrom = "";

  constructor(private readonly session: Session) {
    const withFlight = (act: (flight: Flight) => void) => () =>
      session.flight && act(session.flight);
    byId("pause").onclick = withFlight((flight) => this.togglePause(flight));
    byId("live").onclick = withFlight(({ playback }) => playback.goLive());
    byId("previous-event").onclick = withFlight((flight) => goToEvent(flight, -1));
    byId("next-event").onclick = withFlight((flight) => goToEvent(flight, 1));
    this.timeScale.onchange = withFlight((flight) => {
      const [{ review }, time_scale] = [flight.playback, +this.timeScale.value];
      if (review) review.time_scale = time_scale;
      else this.pace(flight, { time_scale });
    });
    this.slider.oninput = () => this.moveTo(this.slider.valueAsNumber, +this.slider.max);
    this.slider.onkeydown = (event) => {
      const [direction, playback] = [KEY_DIRECTIONS[event.key], session.flight?.playback];
      if (!direction || !playback) return;
      event.preventDefault();
      const { t_s, end_s } = playback;
      this.moveTo(t_s + direction * Math.max(KEY_STEP_S, end_s / 100), end_s);
    };
  }

  update({ flight }: Picture): void {
    const { playback, status, isOver } = flight;
    const { review, t_s, end_s } = playback;
    const isPlaying = review ? review.isPlaying : status.state === "running";
    byId("pause").ariaLabel = isPlaying ? "Pause" : "Play";
    byId("pause").classList.toggle("paused", !isPlaying);
    const { time_scale } = review ?? status;
    const scales = [...new Set([...TIME_SCALES, time_scale])].sort((a, b) => a - b);
    fill(this.timeScale, scales, (scale) => element("option", { value: `${scale}` }, `${scale}×`));
    if (this.unansweredChanges === 0 && +this.timeScale.value !== time_scale) {
      this.timeScale.value = `${time_scale}`;
    }
    this.timeScale.disabled = isOver && !review;
    setText(byId("live"), isOver ? "End" : "Live");
    button("live").ariaPressed = String(!review);
    setText(byId("flown"), clock(end_s));
    this.slider.ariaValueText = `${clock(t_s)} of ${clock(end_s)}`;
    // A scale that grew under the pointer would move the picture.
    if (!this.isHeld()) {
      this.slider.max = `${end_s}`;
      this.slider.value = `${review ? t_s : end_s}`;
      this.showMarks(flight);
    }
    this.slider.style.setProperty(
      "--share",
      `${this.slider.valueAsNumber / +this.slider.max || 0}`,
    );
  }

  /** The end of the slider is the present. */
  private moveTo(t_s: number, end_s: number): void {
    const playback = this.session.flight?.playback;
    if (t_s >= end_s) playback?.goLive();
    else playback?.seek(t_s);
  }

  private togglePause(flight: Flight): void {
    const { playback, status, isOver } = flight;
    if (!playback.review && !isOver)
      return this.pace(flight, { paused: status.state !== "paused" });
    if (!playback.review) playback.seek(0);
    if (playback.review) playback.review.isPlaying = !playback.review.isPlaying;
  }

  private pace(flight: Flight, change: Parameters<Flight["pace"]>[0]): void {
    this.unansweredChanges++;
    const answer = flight.pace(change).catch(couldNot("change the pace"));
    attempt(() => answer.finally(() => this.unansweredChanges--));
  }

  /** Events that are close together share one mark, that of the most severe. */
  private showMarks({ log, playback: { end_s }, status }: Flight): void {
    const marksFrom = [status.run, log.count, Math.ceil(end_s)].join();
    if (marksFrom === this.marksFrom) return;
    this.marksFrom = marksFrom;
    const marked = new Map<number, LoggedEvent>();
    for (const event of log.events) {
      if (event.t_s > end_s) break;
      const slot = Math.floor((MOST_MARKS * event.t_s) / end_s) || 0;
      const other = marked.get(slot);
      if (!other || RANKS[event.severity] > RANKS[other.severity]) marked.set(slot, event);
    }
    const marks = Array.from(marked.values(), ({ severity, t_s }) => {
      const mark = element("i", { className: severity });
      mark.style.left = `${(100 * t_s) / end_s || 0}%`;
      return mark;
    });
    byId("event-marks").replaceChildren(...marks);
  }
}

/** Routine events are passed over, unless there are no others. */
function goToEvent({ log, playback }: Flight, direction: number): void {
  const flown = log.events.filter(({ t_s }) => t_s <= playback.end_s);
  const notable = flown.filter(({ severity }) => severity !== "routine");
  const events = notable.length > 0 ? notable : flown;
  const event =
    direction > 0
      ? events.find(({ t_s }) => t_s > playback.t_s)
      : events.findLast(({ t_s }) => t_s < playback.t_s);
  if (event) playback.seek(event.t_s);
  else if (direction > 0) playback.goLive();
  else playback.seek(0);
}
