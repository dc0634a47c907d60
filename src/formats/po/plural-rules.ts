/** gettext counts only in whole numbers, and its catalogues have fewer forms than CLDR: three for Polish, not four. */
import tannin from "@tannin/plural-forms";
import { baseLanguage } from "../../languages/language.ts";
import { COUNTS, type PluralForm, pluralFormsOf } from "../plurals.ts";

/** Its types are those of an ES module, which its code for Node is not. */
const compile = tannin as unknown as (formula: string) => (n: number) => number;

const ENDS_IN_1 = "n%10==1 && n%100!=11";
const ENDS_IN_2_TO_4 = "n%10>=2 && n%10<=4 && (n%100<10 || n%100>=20)";

/** The conditions of all forms but the last. */
const CONDITIONS: Record<string, readonly string[]> = {
  ar: ["n==0", "n==1", "n==2", "n%100>=3 && n%100<=10", "n%100>=11"],
  "be bs hr ru sr uk": [ENDS_IN_1, ENDS_IN_2_TO_4],
  "cs sk": ["n==1", "n>=2 && n<=4"],
  cy: ["n==0", "n==1", "n==2", "n==3", "n==6"],
  ga: ["n==1", "n==2", "n>=3 && n<=6", "n>=7 && n<=10"],
  gd: ["n==1 || n==11", "n==2 || n==12", "n>=3 && n<=19"],
  "is mk": [ENDS_IN_1],
  lt: [ENDS_IN_1, "n%10>=2 && (n%100<10 || n%100>=20)"],
  lv: [ENDS_IN_1, "n!=0"],
  mt: ["n==1", "n==0 || (n%100>=2 && n%100<=10)", "n%100>=11 && n%100<=19"],
  pl: ["n==1", ENDS_IN_2_TO_4],
  ro: ["n==1", "n==0 || (n%100>0 && n%100<20)"],
  "dsb hsb sl": ["n%100==1", "n%100==2", "n%100==3 || n%100==4"],
};

/** The value of the header's Plural-Forms. */
export function pluralRuleFor(language: string): string {
  const base = baseLanguage(language);
  const [, conditions] = Object.entries(CONDITIONS).find(([codes]) => codes.split(" ").includes(base)) ?? [];
  if (conditions) {
    const choices = conditions.map((condition, i) => `${condition} ? ${i} : `).join("");
    return `nplurals=${conditions.length + 1}; plural=(${choices}${conditions.length});`;
  }
  const one = pluralFormsOf(language).find(({ category }) => category === "one");
  if (!one) return "nplurals=1; plural=0;";
  return `nplurals=2; plural=(${one.numbers.includes(0) ? "n > 1" : "n != 1"});`;
}

/** One for each msgstr, named for the source that suits it. Undefined if the rule is none, as a template's is not. */
export function formsUnder(rule = ""): PluralForm[] | undefined {
  const [, count, formula] =
    /^nplurals\s*=\s*([1-9])\s*;\s*plural\s*=([n\d\s()?:&|!=<>%+*/-]{1,1000})/.exec(rule) ?? [];
  if (!count) return undefined;
  const formOf = compile(formula);
  return Array.from({ length: Number(count) }, (_, index) => {
    const numbers = COUNTS.filter((n) => formOf(n) === index);
    if (numbers[0] === 1 && count !== "1") return { category: "one", numbers };
    const several = numbers.filter((n) => n !== 1);
    return { category: "other", numbers: several.length > 0 ? several : [1.5] };
  });
}
