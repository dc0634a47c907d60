"""Encodes and decodes with a folder's Hugging Face tokenizer: JSON in on standard input, JSON out."""

import json
import sys
from pathlib import Path
from typing import Any


def marian(folder: Path, texts: list[str], token_lists: list[list[int]]) -> dict[str, Any]:
    sys.modules["torch"] = None  # type: ignore[assignment]  # no tokenizer uses it, and importing it takes seconds
    from transformers import MarianTokenizer  # slow to import, so only when it is needed

    separate = (folder / "target_vocab.json").exists()
    tokenizer = MarianTokenizer.from_pretrained(folder, separate_vocabs=separate, model_max_length=10**9)
    return {
        "source": tokenizer(texts, add_special_tokens=False)["input_ids"],
        "target": tokenizer(text_target=texts, add_special_tokens=False)["input_ids"],
        "decoded": [tokenizer.decode(tokens, skip_special_tokens=True) for tokens in token_lists],
    }


def wordpiece(folder: Path, texts: list[str], token_lists: list[list[int]]) -> dict[str, Any]:
    from tokenizers import Tokenizer

    tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
    encoded = [tokenizer.encode(text).ids for text in texts]
    return {"source": encoded, "target": encoded, "decoded": [tokenizer.decode(tokens) for tokens in token_lists]}


def main() -> None:
    question = json.load(sys.stdin.buffer)
    folder = Path(question["folder"])
    tokenize = wordpiece if (folder / "tokenizer.json").exists() else marian
    json.dump(tokenize(folder, question["texts"], question["tokenLists"]), sys.stdout)


if __name__ == "__main__":
    main()
