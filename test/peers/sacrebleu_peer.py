"""Reads a JSON list of corpora with their options, and prints what sacreBLEU makes of each."""

import json
import sys
from typing import TypedDict

from sacrebleu.metrics.bleu import BLEU
from sacrebleu.metrics.chrf import CHRF


class Question(TypedDict):
    hypotheses: list[str]
    references: list[list[str]]
    # A tokenizer's name asks for BLEU, and null for chrF.
    tokenize: str | None
    lowercase: bool


def bleu(question: Question) -> dict[str, object]:
    metric = BLEU(tokenize=question["tokenize"], lowercase=question["lowercase"], force=True)
    result = metric.corpus_score(question["hypotheses"], question["references"])
    return {
        "score": result.score,
        "signature": str(metric.get_signature()),
        "precisions": result.precisions,
        "brevityPenalty": result.bp,
        "hypothesisLength": result.sys_len,
        "referenceLength": result.ref_len,
    }


def chrf(question: Question) -> dict[str, object]:
    metric = CHRF(lowercase=question["lowercase"])
    result = metric.corpus_score(question["hypotheses"], question["references"])
    return {"score": result.score, "signature": str(metric.get_signature())}


def main() -> None:
    questions: list[Question] = json.load(sys.stdin.buffer)
    answers = [bleu(question) if question["tokenize"] else chrf(question) for question in questions]
    json.dump(answers, sys.stdout)


if __name__ == "__main__":
    main()
