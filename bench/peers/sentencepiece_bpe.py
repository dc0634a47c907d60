"""Times `sentencepiece` at learning BPE and at encoding: JSON in on standard input, JSON out."""

import io
import itertools
import json
import sys
import time

import sentencepiece

LINES_AT_A_TIME = 50_000


def learn(files: list[str], size: int, threads: int) -> bytes:
    """With Dragoman's own choices: bytes as the fallback, and text left as it is."""
    model = io.BytesIO()
    sentencepiece.SentencePieceTrainer.train(
        input=files,
        model_writer=model,
        model_type="bpe",
        vocab_size=size,
        byte_fallback=True,
        normalization_rule_name="identity",
        num_threads=threads,
        minloglevel=2,
    )
    return model.getvalue()


def encode(files: list[str], model: bytes, threads: int) -> tuple[int, float]:
    """The tokens, and the seconds in the encoder alone."""
    processor = sentencepiece.SentencePieceProcessor(model_proto=model)
    tokens, seconds = 0, 0.0
    for path in files:
        with open(path, encoding="utf-8", newline="\n") as file:
            while lines := [line.strip() for line in itertools.islice(file, LINES_AT_A_TIME)]:
                started = time.perf_counter()
                encoded = processor.encode(lines, num_threads=threads)
                seconds += time.perf_counter() - started
                tokens += sum(map(len, encoded))
    return tokens, seconds


def main() -> None:
    job = json.load(sys.stdin)
    started = time.perf_counter()
    model = learn(job["files"], job["vocabSize"], job["threads"])
    learn_seconds = time.perf_counter() - started
    tokens, encode_seconds = encode(job["files"], model, job["threads"])
    json.dump({"learnSeconds": learn_seconds, "encodeSeconds": encode_seconds, "tokens": tokens}, sys.stdout)


if __name__ == "__main__":
    main()
