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

# The logits have a row as long as the vocabulary for each token, so a long prompt goes in parts.
MOST_NEW_TOKENS = 64


def generate(model: weft.Model, prompt: list[int], head_size: int) -> Iterator[int]:
    shapes = [list(port.shape or ()) for port in model.inputs[2:]]
    cache: list[weft.Tensor] = [
        weft.tensor(np.zeros((1, int(shape[1] or 0), 0, head_size), np.float32)) for shape in shapes
    ]
    text, seen = list(prompt), 0
    while True:
        new = np.array([text[seen : seen + MOST_NEW_TOKENS]], np.int64)
        seen += new.size
        logits, *cache = model(new, np.ones((1, seen), np.int64), *cache)
        if seen == len(text):
            text.append(int(logits[0, -1].numpy().argmax()))
            yield text[-1]
        del logits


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
