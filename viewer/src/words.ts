/** Numbers and texts as the page writes them. */

export function clock(t_s: number): string {
  const two = (value: number): string => String(Math.floor(value)).padStart(2, "0");
  const hours = t_s >= 3600 ? `${Math.floor(t_s / 3600)}:` : "";
  return `${hours}${two((t_s / 60) % 60)}:${two(t_s % 60)}`;
}

export function counted(count: number, noun: string): string {
  return `${count.toLocaleString("en-US")} ${noun}${count === 1 ? "" : "s"}`;
}

export function length(length_m: number): string {
  return length_m >= 1000 ? `${+(length_m / 1000).toFixed(1)} km` : `${Math.round(length_m)} m`;
}

/** A keyword of the API, such as `low_battery`, as words. */
export function spaced(keyword: string): string {
  return keyword.replaceAll("_", " ");
}

export function capitalized(text: string): string {
  return text.charAt(0).toUpperCase() + text.slice(1);
}

/** The same number for the same text. */
export function hash(text: string): number {
  let sum = 0;
  for (let at = 0; at < text.length; at++) sum = (sum * 31 + text.charCodeAt(at)) >>> 0;
  return sum;
}
