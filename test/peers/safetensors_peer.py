"""Reads a file with the `safetensors` package: its path as JSON on standard input, its tensors as JSON out."""

import json
import sys

from safetensors.numpy import load_file


def main() -> None:
    tensors = load_file(json.load(sys.stdin.buffer))
    answer = {name: {"shape": tensor.shape, "numbers": tensor.ravel().tolist()} for name, tensor in tensors.items()}
    json.dump(answer, sys.stdout)


if __name__ == "__main__":
    main()
