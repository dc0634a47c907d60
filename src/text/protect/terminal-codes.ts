import { type Find, spanOf } from "../marked.ts";

const { raw } = String;

/** Colours and moves of the cursor, links and titles, and the choice of a character set that `tput` adds. */
const TERMINAL_CODES = new RegExp(
  raw`(?:\x1b(?:\[[0-?]{0,80}[ -/]?[@-~]|\][^\x07\x1b\n]{0,2000}(?:\x07|\x1b\\)|\(B)){1,20}`,
  "g",
);
const RESET = new RegExp(raw`\x1b\[(?:0*|2[2-9]|[34]9)[;0]*m(?:\x1b\[K)?$|\x1b\]8;;(?:\x07|\x1b\\)$`);

/** A terminal's codes. A colour and the reset that follows it enclose their words as two tags do. */
export function findTerminalCodes(text: string): Find[] {
  if (!text.includes("\x1b")) return [];
  const codes = Array.from(text.matchAll(TERMINAL_CODES), (match) => ({
    ...spanOf(match),
    resets: RESET.test(match[0]),
  }));
  const opens = (i: number): boolean => codes[i]?.resets === false && codes[i + 1]?.resets === true;
  return codes.map(({ start, end }, i): Find => {
    // Fractions, so as to be no element of a format or a rule.
    if (opens(i)) return { start, end, kind: "open", element: i + 0.5 };
    return opens(i - 1) ? { start, end, kind: "close", element: i - 0.5 } : { start, end, kind: "unseen" };
  });
}
