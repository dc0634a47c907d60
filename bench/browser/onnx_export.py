"""Exports a Marian folder for transformers.js, with the 8-bit weights that it calls q8."""

import argparse
import importlib
import shutil
from pathlib import Path

exporters = importlib.import_module("optimum.exporters.onnx")
quantization = importlib.import_module("onnxruntime.quantization")


def main() -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("marian", type=Path)
    parser.add_argument("out", type=Path)
    flags = parser.parse_args()
    exporters.main_export(str(flags.marian), flags.out, task="text2text-generation-with-past", do_validation=False)
    (flags.out / "onnx").mkdir(exist_ok=True)
    for name in ("encoder_model", "decoder_model_merged"):
        quantization.quantize_dynamic(
            flags.out / f"{name}.onnx",
            flags.out / "onnx" / f"{name}_quantized.onnx",
            weight_type=quantization.QuantType.QInt8,
            extra_options={"EnableSubgraph": True},
        )
    for name in ("config.json", "generation_config.json"):
        shutil.copyfile(flags.marian / name, flags.out / name)


if __name__ == "__main__":
    main()
