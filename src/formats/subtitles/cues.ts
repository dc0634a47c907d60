/** The cues of an SRT or WebVTT file, as people and programs really write them. */
import { counted } from "../../base/wording.ts";
import type { Span } from "../../text/marked.ts";
import type { TextFile } from "../edits.ts";

export const LONGEST_CUE = 5000;

export interface Cue {
  /** Its place in the file, from 1. */
  readonly number: number;
  /** In seconds. NaN where the time cannot be read. */
  readonly from: number;
  readonly to: number;
  /** Those that are not blank. */
  readonly lines: readonly Span[];
}

const TIME = String.raw`\d{1,6}(?: ?: ?\d{1,2}){1,2}(?:[,.:]\d{1,6})?`;
const TIMING = new RegExp(String.raw`^\s*(?:(${TIME})\s*[-–—]{1,3} ?>\s*(${TIME})|[\d:,. -]{5,40}-->)`);

function secondsOf(time = ""): number {
  const [, clock, fraction = "0"] = /^(.*?)(?:(?:[,.]|(?<=:.*:.*):)(\d+))?$/.exec(time) as string[];
  const whole = clock.split(":").reduce((sum, part) => sum * 60 + Number.parseInt(part, 10), 0);
  return whole + Number(`0.${fraction}`);
}

export function cuesOf(file: TextFile, isVtt: boolean): Cue[] {
  const lines = Array.from(file.text.matchAll(/([^\r\n]*)(?:\r*\n|\r|$)/g), ({ index, 1: text }) => {
    return { start: index, end: index + text.length, text, timing: TIMING.exec(text) };
  });
  const isBlank = (at: number): boolean => (lines[at]?.text ?? "").trim() === "";
  const timed = [...lines.keys()].filter((at) => lines[at].timing);
  if (timed.length === 0 && file.text.trim() !== "" && !(isVtt && file.text.startsWith("WEBVTT"))) {
    const example = isVtt ? "00:01.000 --> 00:02.500" : "00:00:01,000 --> 00:00:02,500";
    throw file.malformed(`has no cue. Each needs a line like ${example}.`, file.text.search(/\S/));
  }

  return timed.map((first, i) => {
    const next = timed[i + 1] ?? lines.length;
    let end = next;
    if (i + 1 < timed.length) {
      // The next cue's number or name is no text, even where the blank line before it is missing.
      while (isBlank(end - 1)) end--;
      const isNumber = /^\s*\d+\s*$/.test(lines[end - 1].text);
      if (end === next ? isNumber || (isVtt && isBlank(end - 2)) : isNumber && isBlank(end - 2)) end--;
    }
    const text: Span[] = [];
    for (let at = first + 1; at < end; at++) {
      // Players of SRT read on past an empty line. In WebVTT it ends the cue, and notes or styles may follow.
      if (isVtt && (lines[at].text === "" || (isBlank(at - 1) && /^(NOTE|STYLE|REGION)\b/.test(lines[at].text)))) break;
      if (!isBlank(at)) text.push({ start: lines[at].start, end: lines[at].end });
    }
    if (text.length > 0 && text[text.length - 1].end - text[0].start > LONGEST_CUE) {
      throw file.malformed(`has a cue of over ${counted(LONGEST_CUE, "character")}. Divide it.`, text[0].start);
    }
    const [, from, to] = lines[first].timing as RegExpExecArray;
    return { number: i + 1, from: secondsOf(from), to: secondsOf(to), lines: text };
  });
}
