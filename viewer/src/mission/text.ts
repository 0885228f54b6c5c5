/**
 * Finds and changes fields in a mission's text. A change replaces only its own characters, so
 * comments, layout and every digit of a seed stay as they were. JSON is read as the YAML that it
 * also is.
 */

import {
  type Document,
  type Node,
  type Pair,
  type YAMLMap,
  type YAMLSeq,
  isAlias,
  isCollection,
  isMap,
  isNode,
  isScalar,
  isSeq,
  parseDocument,
  stringify,
} from "yaml";

type Step = string | number;

/** The other spellings that the server reads. */
const SPELLINGS: Partial<Record<string, string>> = {
  latitude: "lat",
  longitude: "lon",
  lng: "lon",
  alt: "alt_m",
  colour: "color",
  centre: "center",
};

export const isJson = (text: string): boolean => /^\s*[{/]/.test(text);

/** The server allows comments in JSON. Blanks in their place keep every offset. */
export function withoutJsonComments(text: string): string {
  if (!isJson(text)) return text;
  return text.replace(/"(?:\\.|[^"\\\n])*"|\/\/.*|\/\*[^]*?\*\//g, (found) =>
    found.startsWith('"') ? found : found.replace(/./g, " "),
  );
}

function lineAt(text: string, offset: number): number {
  return text.slice(0, offset).split("\n").length;
}

/** A mission with a country's zones in it takes seconds to parse, so the last one is remembered. */
let lastParsed: { text: string; code: string; document: Document } | undefined;

function parsed(text: string): { code: string; document: Document } {
  if (lastParsed?.text !== text) {
    const code = withoutJsonComments(text);
    lastParsed = { text, code, document: parseDocument(code, { uniqueKeys: false, merge: true }) };
  }
  return lastParsed;
}

/** Each change returns a new one. */
export class MissionText {
  constructor(readonly text: string) {}

  /** The text without JSON's comments. */
  private get code(): string {
    return parsed(this.text).code;
  }

  private get document(): Document {
    return parsed(this.text).document;
  }

  /** A text with a syntax error can still be searched, but not changed. */
  get isReadable(): boolean {
    return this.document.errors.length === 0 && isMap(this.document.contents);
  }

  has(...path: Step[]): boolean {
    const node = this.find(path);
    return node !== undefined && !(isScalar(node) && node.value === null);
  }

  get(...path: Step[]): unknown {
    return this.find(path)?.toJS(this.document);
  }

  /** The items of a list, or none if it is not one. */
  items(...path: Step[]): unknown[] {
    const list = this.get(...path);
    return Array.isArray(list) ? list : [];
  }

  /** The line, from 1, of a field such as `flocks[0].size`, or else of its nearest parent. */
  lineOf(path: string): number {
    let node: unknown = this.document.contents;
    let offset = this.document.contents?.range?.[0] ?? 0;
    for (const step of path.match(/[^.[\]]+/g) ?? []) {
      const pair = pairIn(this.resolved(node), step);
      node = pair ? pair.value : itemIn(this.resolved(node), step);
      const start = pair?.key ?? node;
      if (!isNode(start)) break;
      offset = start.range?.[0] ?? offset;
    }
    return lineAt(this.text, offset);
  }

  /** Replaces a field's value, or adds the field and any parents that it lacks. */
  set(path: Step[], value: unknown): MissionText {
    const [parentPath, key] = [path.slice(0, -1), path[path.length - 1]];
    const parent = this.find(parentPath);
    if (!isCollection(parent)) return this.set(parentPath, { [key]: value });
    const old = isMap(parent) ? pairIn(parent, key)?.value : itemIn(parent, key);
    if (!isNode(old)) return this.insert(parent, `${this.inline(key)}: ${this.inline(value)}`);
    if (isCollection(old) && !old.flow) {
      // A block starts on a line of its own, which may be indented no more than its key.
      return this.splice(startOf(old), this.endOf(old), `  ${this.inline(value)}`);
    }
    const isEmpty = startOf(old) === this.endOf(old);
    return this.splice(startOf(old), this.endOf(old), (isEmpty ? " " : "") + this.inline(value));
  }

  /** Adds an item to a list at the top level, which is made if it is missing. */
  append(key: string, item: unknown): MissionText {
    const [list, top] = [this.find([key]), this.document.contents];
    if (isSeq(list)) return this.insert(list, `${list.flow ? "" : "- "}${this.inline(item)}`);
    if (list || !isMap(top) || top.flow) return this.set([key], [item]);
    return this.insert(top, `${key}:\n${this.indentOf(top)}  - ${this.inline(item)}`);
  }

  /** Removes a field, or an item of a list. */
  remove(...path: Step[]): MissionText {
    const [parent, step] = [this.find(path.slice(0, -1)), path[path.length - 1]];
    const pair = pairIn(parent, step);
    const item = itemIn(parent, step);
    const [first, last] = pair ? pairNodes(pair) : [item, item];
    if (!isCollection(parent) || !isNode(first) || !isNode(last)) return this;
    const [start, end] = [startOf(first), this.endOf(last)];
    if (parent.flow) {
      const commaAfter = /^\s*,\s*/.exec(this.text.slice(end))?.[0];
      if (commaAfter) return this.splice(start, end + commaAfter.length, "");
      // After a comment the comma stays, which both JSON and YAML allow here.
      const before = this.text.slice(0, start).trimEnd();
      const hasComma = before.endsWith(",") && this.code[before.length - 1] === ",";
      return this.splice(hasComma ? before.length - 1 : start, end, "");
    }
    const dash = pair ? start : this.code.lastIndexOf("-", start - 1);
    return this.splice(this.code.lastIndexOf("\n", dash) + 1, this.lineEndAfter(end) + 1, "");
  }

  private find(path: Step[]): Node | undefined {
    let node = this.resolved(this.document.contents);
    for (const step of path) node = this.resolved(pairIn(node, step)?.value ?? itemIn(node, step));
    return node;
  }

  private resolved(node: unknown): Node | undefined {
    if (isAlias(node)) return node.resolve(this.document);
    return isNode(node) ? node : undefined;
  }

  /** Adds an entry after the last one, on a line of its own if that has one. */
  private insert(into: YAMLMap | YAMLSeq, entry: string): MissionText {
    if (!into.flow) {
      const end = this.lineEndAfter(this.endOf(into));
      return this.splice(end, end, `\n${this.indentOf(into)}${entry}`);
    }
    const last = into.items.at(-1);
    if (last === undefined) return this.splice(startOf(into) + 1, startOf(into) + 1, entry);
    const [first, final] = (isNode(last) ? [last, last] : pairNodes(last as Pair)) as Node[];
    const before = this.code.slice(this.code.lastIndexOf("\n", startOf(first)) + 1, startOf(first));
    const end = this.endOf(final);
    if (before.trim() !== "") return this.splice(end, end, `, ${entry}`);
    // A comment at the end of the last entry's line stays with that entry.
    const lineEnd = this.lineEndAfter(end);
    const [rest = "", comma] = /^\s*(,)?\s*(?:#.*)?$/.exec(this.code.slice(end, lineEnd)) ?? [];
    const kept = this.text.slice(end, end + rest.length);
    return this.splice(end, end + rest.length, `${comma ? "" : ","}${kept}\n${before}${entry}`);
  }

  /** A value on one line, in the text's own syntax. */
  private inline(value: unknown): string {
    if (isJson(this.text)) {
      return JSON.stringify(value, null, 1).replace(/(,?)\n */g, (_, comma) => (comma ? ", " : ""));
    }
    const style = { collectionStyle: "flow", flowCollectionPadding: false, lineWidth: 0 } as const;
    return stringify(value, { ...style, aliasDuplicateObjects: false }).trim();
  }

  private indentOf(block: Node): string {
    return " ".repeat(startOf(block) - this.code.lastIndexOf("\n", startOf(block)) - 1);
  }

  /** A block's range takes in the blank lines after it, which this leaves out. */
  private endOf(node: Node): number {
    const own = this.code.slice(startOf(node), node.range?.[1]);
    return startOf(node) + own.trimEnd().length;
  }

  private lineEndAfter(offset: number): number {
    const end = this.code.indexOf("\n", offset);
    return end < 0 ? this.code.length : end;
  }

  private splice(start: number, end: number, text: string): MissionText {
    return new MissionText(this.text.slice(0, start) + text + this.text.slice(end));
  }
}

const startOf = (node: Node): number => node.range?.[0] ?? 0;

const pairNodes = ({ key, value }: Pair): unknown[] => [key, value ?? key];

/** Of two fields with one name this finds the second, since that is the one to take out. */
function pairIn(node: unknown, name: Step): Pair | undefined {
  const standard = (key: unknown): string => {
    const word = String(key).toLowerCase();
    return SPELLINGS[word] ?? word;
  };
  if (!isMap(node)) return undefined;
  return node.items.findLast(({ key }) => isScalar(key) && standard(key.value) === standard(name));
}

function itemIn(node: unknown, index: Step): unknown {
  return isSeq(node) ? node.items[+index] : undefined;
}
