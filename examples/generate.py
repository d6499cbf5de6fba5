"""Continues a prompt with the likeliest tokens of a language model.

    python -m onnxruntime_genai.models.builder -m HuggingFaceTB/SmolLM2-135M-Instruct \\
        -p int4 -e cpu -o smollm2 --extra_options accuracy_level=0
    python generate.py smollm2/model.onnx smollm2/tokenizer.json "A tensor's layout says"

It needs the package `tokenizers`. The model takes tokens, a mask, and each layer's past keys and
values, and gives logits and the longer cache. That cache never leaves the device.
"""

import argparse
from collections.abc import Iterator
from itertools import islice

import numpy as np
import weft


def generate(model: weft.Model, prompt: list[int], head_size: int) -> Iterator[int]:
    shapes = [port.shape or () for port in model.inputs[2:]]
    cache: list[weft.Tensor] = [
        weft.tensor(np.zeros((1, int(shape[1] or 0), 0, head_size), np.float32)) for shape in shapes
    ]
    new, length = prompt, len(prompt)
    while True:
        logits, *cache = model(np.array([new], np.int64), np.ones((1, length), np.int64), *cache)
        new, length = [int(logits[0, -1].numpy().argmax())], length + 1
        yield new[0]


def main() -> None:
    from tokenizers import Tokenizer

    parser = argparse.ArgumentParser(description="Continues a prompt with a language model.")
    parser.add_argument("model")
    parser.add_argument("tokenizer", help="a tokenizer.json")
    parser.add_argument("prompt")
    parser.add_argument("--tokens", type=int, default=64)
    parser.add_argument("--head-size", type=int, default=64, help="of the model's keys and values")
    given = parser.parse_args()
    tokenizer = Tokenizer.from_file(given.tokenizer)
    tokens = generate(weft.Model(given.model), tokenizer.encode(given.prompt).ids, given.head_size)
    print(given.prompt + tokenizer.decode(list(islice(tokens, given.tokens))))


if __name__ == "__main__":
    main()
