"""Splits and scores text as the paper's scripts would, or runs sacreBLEU's paired bootstrap."""

import json
import re
import sys
from typing import Any

from sacrebleu.metrics.base import Metric
from sacrebleu.metrics.bleu import BLEU
from sacrebleu.metrics.chrf import CHRF
from sacrebleu.significance import PairedTest
from sacremoses import MosesPunctNormalizer, MosesTokenizer


def tokenized(lines: list[str], language: str) -> list[str]:
    """The steps of get_ende_bleu.sh. Its Perl splits compounds in bytes, not characters."""
    normalizer, tokenizer = MosesPunctNormalizer(), MosesTokenizer(language)
    plain = map(normalizer.replace_unicode_punct, lines)
    words = (" ".join(tokenizer.tokenize(line, escape=False)) for line in plain)
    return [re.sub(rb"(\S)-(\S)", rb"\1 ##AT##-##AT## \2", line.encode()).decode() for line in words]


def paper(question: dict[str, Any]) -> dict[str, object]:
    texts = [tokenized(lines, question["language"]) for lines in question["texts"]]
    # With no tokenizer and no smoothing, sacreBLEU computes what multi-bleu.perl does.
    metric = BLEU(tokenize="none", smooth_method="none", force=True)
    return {"texts": texts, "bleu": metric.corpus_score(texts[0], [texts[1]]).score}


def bootstrap(question: dict[str, Any]) -> dict[str, object]:
    systems = [(name, question[name]) for name in ("baseline", "system")]
    metrics: dict[str, Metric] = {"bleu": BLEU(), "chrf": CHRF()}
    test = PairedTest(systems, metrics, [question["references"]], test_type="bs")
    signatures, results = test()
    return {
        name: {
            "signature": str(signatures[key]),
            "results": [vars(result) for result in results[key]],
        }
        for name, key in (("bleu", "BLEU"), ("chrf", "chrF2"))
    }


if __name__ == "__main__":
    asked = json.load(sys.stdin.buffer)
    json.dump(paper(asked) if "texts" in asked else bootstrap(asked), sys.stdout, default=float)
