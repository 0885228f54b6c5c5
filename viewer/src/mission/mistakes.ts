/**
 * The lines at which a refused text must be changed. A parser reports where it gave up, which for
 * a missing comma, quote or bracket is some lines after the mistake.
 */

import type { ProblemDetails } from "../api/types";
import { MissionText, isJson, withoutJsonComments } from "./text";

export interface Mistake {
  /** From 1. */
  line: number;
  /** Empty if it is not about one field. */
  path: string;
  message: string;
}

type Finding = Omit<Mistake, "path">;

const CLOSERS: Partial<Record<string, string>> = { "[": "]", "{": "}" };

/** The YAML parser's own terms, and what they mean to the writer of a mission. */
const YAML_TERMS: [RegExp, string][] = [
  [/simple key expected/, "a colon must follow the field's name"],
  [/tabs disallowed/, "YAML is indented with spaces, and this line has a tab"],
  [/while parsing a block/, "this line is not indented like the others of its list or object"],
  [/mapping values are not allowed/, "this line is indented too far, or has a colon too many"],
  [/while parsing a flow/, "a comma or a closing bracket is missing"],
];

export function mistakesIn(text: string, problem: ProblemDetails): Mistake[] {
  if (problem.line !== undefined) {
    return [{ path: "", ...syntaxMistake(text, problem.line, problem.detail) }];
  }
  const mission = new MissionText(text);
  const errors = problem.errors?.length ? problem.errors : [{ path: "", message: problem.detail }];
  return errors.map((error) => ({ ...error, line: mission.lineOf(error.path) }));
}

export function describeMistake({ line, path, message }: Mistake): string {
  return `Line ${line}${path && `, ${path}`}: ${message}`;
}

function syntaxMistake(text: string, stoppedAt: number, detail: string): Finding {
  const lines = bareLines(text);
  const message = detail.replace(/^line \d+, column \d+: /, "");
  const plain = YAML_TERMS.find(([term]) => term.test(message))?.[1] ?? message;
  const earlier = [
    unclosedQuote(lines, isJson(text)),
    unclosedBracket(lines),
    unfinishedLineBefore(lines, stoppedAt, message),
  ].find((finding) => finding && finding.line <= stoppedAt);
  // A parser that runs out of text stops on the empty line after it.
  const lastLine = Math.max(1, text.trimEnd().split("\n").length);
  return earlier ?? { line: Math.min(stoppedAt, lastLine), message: plain };
}

/** The lines without their comments, and with an `x` for each quoted text. */
function bareLines(text: string): string[] {
  const quotedOrComment = /"(?:\\.|[^"\\])*"|(?<![\w'])'[^']*'|(?:^|\s)#.*/g;
  return withoutJsonComments(text)
    .split("\n")
    .map((line) => line.replace(quotedOrComment, (it) => (/^["']/.test(it) ? "x" : "")).trimEnd());
}

function unclosedQuote(lines: string[], isInJson: boolean): Finding | undefined {
  // In YAML, a quote in the middle of a word is an ordinary character.
  const opening = isInJson ? /"/ : /(?:^|[\s[{,])["']/;
  const index = lines.findIndex((line) => opening.test(line));
  return index < 0 ? undefined : { line: index + 1, message: "a quote here is never closed" };
}

/** The first bracket that is still open where the indentation or another bracket says it is not. */
function unclosedBracket(lines: string[]): Finding | undefined {
  const all = lines.join("");
  if (all.replace(/[^[{]/g, "").length <= all.replace(/[^\]}]/g, "").length) return undefined;
  const open: { bracket: string; line: number; indent: number }[] = [];
  const innermost = (): Finding | undefined => {
    const last = open.at(-1);
    const message = `the ${last?.bracket} on this line is never closed`;
    return last && { line: last.line, message };
  };
  for (const [index, line] of lines.entries()) {
    const indent = line.search(/\S/);
    if (indent < 0) continue;
    const level = /^\s*[\]}]/.test(line) ? indent + 1 : indent;
    if (level <= (open.at(-1)?.indent ?? -1)) return innermost();
    for (const { 0: bracket, index: column } of line.matchAll(/[[\]{}]/g)) {
      if (CLOSERS[bracket]) {
        // JSON's outermost brace says nothing about indentation, and the fields after it start at 1.
        const isInJsonRoot = /^\{/.test(line) && all.startsWith("{");
        open.push({ bracket, line: index + 1, indent: isInJsonRoot && column === 0 ? -1 : indent });
        if (isInJsonRoot && column > 0) open[open.length - 1].indent = 1;
      } else if (bracket === CLOSERS[open.at(-1)?.bracket ?? ""]) open.pop();
      else return innermost();
    }
  }
  return innermost();
}

/** A line that lacks its comma or its colon is noticed only on the next. */
function unfinishedLineBefore(lines: string[], next: number, message: string): Finding | undefined {
  const index = lines.slice(0, next - 1).findLastIndex((line) => line !== "");
  if (index < 0) return undefined;
  if (/expected (a comma|',')/.test(message)) {
    const isInBrackets = lines
      .slice(0, index + 1)
      .join("")
      .split("")
      .reduce((depth, it) => depth + +"[{".includes(it) - +"]}".includes(it), 0);
    const lacksComma = !/[,[{:]$/.test(lines[index]) && !/^\s*[,\]}]/.test(lines[next - 1] ?? "]");
    if (isInBrackets > 0 && lacksComma) {
      return { line: index + 1, message: "a comma is missing at the end of this line" };
    }
  }
  if (/mapping values are not allowed/.test(message) && !/:(\s|$)/.test(lines[index])) {
    return { line: index + 1, message: "a colon and a space must follow the field's name" };
  }
  return undefined;
}
