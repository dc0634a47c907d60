import { expect, test } from "vitest";
import { bestMatch, mayBeSame, nameOf, standardCode } from "./language.ts";

test.for([
  ["de", "DE deu ger deu_Latn de_DE de-de __de__ >>deu<< <2de> German deutsch"],
  ["en", "en_XX eng_Latn en-US"],
  ["pt", "por pt_XX Portuguese"],
  ["pt-BR", "pt_br pob >>pob<< pb"],
  ["zh-Hans", "zh zho cmn zh_CN cmn_Hans Chinese"],
  ["zh-Hant", "zt zh-TW zho_Hant"],
  ["ar", "arb arb_Arab ar_AR"],
  ["ko", "kor_Hang ko_KR"],
  ["sr-Latn", "srp_Latn"],
  ["de-AT", "de_at"],
  ["ca-valencia", "CA-valencia"],
  ["tl", "tgl_Latn tl_XX"],
  ["romance-x", "ROMANCE_x"],
])("%s is the standard form of %s", ([standard, spellings]) => {
  for (const spelling of [standard, ...spellings.split(" ")]) expect(standardCode(spelling), spelling).toBe(standard);
});

test.for([
  ["pt-BR", ">>por<< >>pob<<", ">>pob<<"],
  ["pt-BR", ">>spa<< >>por<<", ">>por<<"],
  ["pt-PT", ">>pob<< >>por<<", ">>por<<"],
  ["Brazilian Portuguese", ">>por<< >>pob<<", ">>pob<<"],
  ["de-AT", "de-CH de", "de"],
  ["zh-Hant", "zho_Hans __zh__", undefined],
  ["zh", "zho_Hant", undefined],
  ["zh-HK", "zho_Hans zho_Hant", "zho_Hant"],
  ["no", "nno_Latn nob_Latn", "nob_Latn"],
  ["nb", "__nl__ __no__", "__no__"],
  ["ar", "ary_Arab arb_Latn arb_Arab", "arb_Arab"],
  ["ps", "pbt_Arab", "pbt_Arab"],
  ["fa", "prs_Arab pes_Arab", "pes_Arab"],
  ["tw", "aka_Latn twi_Latn", "twi_Latn"],
  ["fil", "tgl_Latn", "tgl_Latn"],
  ["sr", "srp_Latn", "srp_Latn"],
  ["sr-Cyrl", "srp_Latn", undefined],
  ["Asturian", "__ast__", "__ast__"],
  ["no such thing", "en de", undefined],
])("%s among %s is %s", ([wanted = "", offered = "", best]) => {
  expect(bestMatch(wanted, offered.split(" "))).toBe(best);
});

test("a code without a script may be either", () => {
  expect([mayBeSame("zh", "zh-Hant"), mayBeSame("zh-TW", "zh-Hans"), mayBeSame("de", "nl")]).toEqual([
    true,
    false,
    false,
  ]);
});

test("languages are named in English", () => {
  expect([">>deu<<", "pob", "x1"].map(nameOf)).toEqual(["German", "Portuguese (Brazil)", "x1"]);
});
