"""Answers one question with the `sentencepiece` package: JSON in on standard input, JSON out."""

import base64
import io
import json
import sys
from typing import Any

import sentencepiece


def train(sentences: list[str], options: dict[str, Any]) -> str:
    """The model that sentencepiece learns, in base64."""
    model = io.BytesIO()
    sentencepiece.SentencePieceTrainer.train(
        sentence_iterator=iter(sentences), model_writer=model, num_threads=1, minloglevel=2, **options
    )
    return base64.b64encode(model.getvalue()).decode()


def apply(model: str, texts: list[str], token_lists: list[list[int]]) -> dict[str, Any]:
    """What sentencepiece makes of a model given in base64."""
    processor = sentencepiece.SentencePieceProcessor(model_proto=base64.b64decode(model))
    return {
        "size": processor.get_piece_size(),
        "endToken": processor.eos_id(),
        "encoded": [processor.encode(text) for text in texts],
        "decoded": [processor.decode(tokens) if tokens else "" for tokens in token_lists],
    }


def main() -> None:
    question = json.load(sys.stdin.buffer)
    if "model" in question:
        json.dump(apply(question["model"], question["texts"], question["tokenLists"]), sys.stdout)
    else:
        json.dump(train(question["sentences"], question["options"]), sys.stdout)


if __name__ == "__main__":
    main()
