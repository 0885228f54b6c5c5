/** Elements are made here, and never from markup, so a mission's names stay text. */

export function byId(id: string): HTMLElement;
export function byId<Kind extends HTMLElement>(id: string, kind: new () => Kind): Kind;
export function byId(id: string, kind: new () => HTMLElement = HTMLElement): HTMLElement {
  const found = document.getElementById(id);
  if (!(found instanceof kind)) throw new Error(`The page has no ${kind.name} #${id}.`);
  return found;
}

export function element<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  properties: Partial<HTMLElementTagNameMap[Tag]> = {},
  ...children: (Node | string)[]
): HTMLElementTagNameMap[Tag] {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

/** Leaves unchanged text alone, and so a selection in it. */
export function setText(target: HTMLElement, text: string): void {
  if (target.textContent !== text) target.textContent = text;
}

/** Rebuilds a list only when its data has changed, so that focus and open menus survive. */
export function fill<Item>(list: HTMLElement, items: Item[], make: (item: Item) => Node): void {
  const key = JSON.stringify(items);
  if (filled.get(list) === key) return;
  filled.set(list, key);
  list.replaceChildren(...items.map(make));
}

const filled = new WeakMap<HTMLElement, string>();

export function clock(t_s: number): string {
  const two = (value: number): string => String(Math.floor(value)).padStart(2, "0");
  const hours = t_s >= 3600 ? `${Math.floor(t_s / 3600)}:` : "";
  return `${hours}${two((t_s / 60) % 60)}:${two(t_s % 60)}`;
}

export function counted(count: number, noun: string): string {
  return `${count.toLocaleString("en-US")} ${noun}${count === 1 ? "" : "s"}`;
}

export function length(length_m: number): string {
  return length_m >= 1000 ? `${length_m / 1000} km` : `${length_m} m`;
}
