"""Translates with CTranslate2. Each input line is a JSON list of sentences, and gets one output line for each."""

import argparse
import importlib
import json
import sys
from pathlib import Path

# CTranslate2 imports these for its converters if they are there, which would count against its start and its memory.
sys.modules.update(dict.fromkeys(("torch", "transformers")))  # type: ignore[arg-type]
ctranslate2 = importlib.import_module("ctranslate2")
sentencepiece = importlib.import_module("sentencepiece")


def main() -> None:
    parser = argparse.ArgumentParser()
    for name in ("converted", "model", "precision", "prefix"):
        parser.add_argument(name)
    for name in ("workers", "threads", "batch", "max_length", "beam"):
        parser.add_argument(name, type=int)
    flags = parser.parse_args()
    names = ["spiece.model"] if Path(flags.model, "spiece.model").exists() else ["source.spm", "target.spm"]
    sides = [sentencepiece.SentencePieceProcessor(model_file=f"{flags.model}/{name}") for name in names]
    source, target = sides[0], sides[-1]
    translator = ctranslate2.Translator(
        flags.converted, compute_type=flags.precision, inter_threads=flags.workers, intra_threads=flags.threads
    )
    for line in sys.stdin:
        texts = [flags.prefix + text for text in json.loads(line)]
        pieces = [[*each, "</s>"] for each in source.encode(texts, out_type=str)]
        results = translator.translate_batch(
            pieces, beam_size=flags.beam, max_batch_size=flags.batch, max_decoding_length=flags.max_length
        )
        for result in results:
            print(target.decode(result.hypotheses[0]).replace("\n", " "))
        sys.stdout.flush()


if __name__ == "__main__":
    main()
