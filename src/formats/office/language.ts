import { localeOf } from "../../languages/language.ts";
import { directionOf } from "../direction.ts";

/** A language as word processors know it. They keep a setting for each of three groups of scripts. */
export interface OfficeLanguage {
  /** With its region, without which a spelling checker finds no dictionary. */
  readonly tag: string;
  readonly language: string;
  readonly region?: string;
  readonly isRightToLeft: boolean;
  readonly group: "western" | "asian" | "complex";
}

const COMPLEX = /^(Deva|Beng|Guru|Gujr|Orya|Taml|Telu|Knda|Mlym|Sinh|Thai|Laoo|Tibt|Mymr|Khmr)$/;
const known = new Map<string, OfficeLanguage>();

function describe(target: string): OfficeLanguage {
  const { language = target, script = "", region } = localeOf(target) ?? {};
  const isImplied = language === "zh" || localeOf(`${language}-${region}`)?.script === script;
  const isRightToLeft = directionOf(target) === "rtl";
  const isComplex = COMPLEX.test(script) || isRightToLeft;
  return {
    ...{ language, region, isRightToLeft, tag: [language, !isImplied && script, region].filter(Boolean).join("-") },
    group: /^(Han[st]|Jpan|Kore)$/.test(script) ? "asian" : isComplex ? "complex" : "western",
  };
}

/** It is asked for every run, and Intl is slow. */
export function officeLanguage(target: string): OfficeLanguage {
  const language = known.get(target) ?? describe(target);
  known.clear();
  known.set(target, language);
  return language;
}
