/** Elements are made here, and never from markup, so a mission's names stay text. */

const LINK_LIFE_MS = 60_000;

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

export function button(id: string): HTMLButtonElement {
  return byId(id, HTMLButtonElement);
}

/** Rebuilds a list only when its data has changed, so that focus and open menus survive. */
export function fill<Item>(list: HTMLElement, items: Item[], make: (item: Item) => Node): void {
  const key = JSON.stringify(items);
  if (filled.get(list) === key) return;
  filled.set(list, key);
  list.replaceChildren(...items.map(make));
}

const filled = new WeakMap<HTMLElement, string>();

/** Has the browser save a file. */
export function download(file: string, contents: Blob): void {
  const href = URL.createObjectURL(contents);
  element("a", { href, download: file }).click();
  setTimeout(() => URL.revokeObjectURL(href), LINK_LIFE_MS);
}
