"""Reads a JSON list of corpora with their options, and prints what sacreBLEU makes of each."""

import json
import sys
from typing import NotRequired, TypedDict

from sacrebleu.metrics.bleu import BLEU
from sacrebleu.metrics.chrf import CHRF


class Question(TypedDict):
    hypotheses: list[str]
    references: list[list[str]]
    # A tokenizer's name asks for BLEU, and null for chrF.
    tokenize: str | None
    lowercase: bool
    # Asks for both scores of each line.
    sentences: NotRequired[bool]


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


def sentences(question: Question) -> list[dict[str, float]]:
    lowercase = question["lowercase"]
    metrics = {
        "bleu": BLEU(tokenize=question["tokenize"], lowercase=lowercase, effective_order=True),
        "chrf": CHRF(lowercase=lowercase),
    }
    return [
        {name: metric.sentence_score(hypothesis, references).score for name, metric in metrics.items()}
        for hypothesis, *references in zip(question["hypotheses"], *question["references"], strict=True)
    ]


def answer(question: Question) -> object:
    if question.get("sentences"):
        return sentences(question)
    return bleu(question) if question["tokenize"] else chrf(question)


def main() -> None:
    questions: list[Question] = json.load(sys.stdin.buffer)
    json.dump([answer(question) for question in questions], sys.stdout)


if __name__ == "__main__":
    main()
