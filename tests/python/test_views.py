"""Views act as those of a contiguous NumPy array do, whatever the layout."""

import random
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import weft
from numpy.testing import assert_array_equal

RAMP = np.arange(2 * 18 * 3 * 4, dtype=np.float32).reshape(2, 18, 3, 4)
layouts = pytest.mark.parametrize(
    "layout", ["nchw", "nhwc", "nchw4c", "nchw8c", "nchw16c", "image"]
)


@layouts
def test_every_kind_of_write_goes_through_a_slice(layout):
    x, wanted = weft.tensor(RAMP, layout), RAMP.copy()
    for whole, library in ((x, weft), (wanted, np)):
        v = whole[:, 1:3]
        v *= -1
        library.add(whole[:, 5:7], 1, out=whole[:, 15:17])
        v[1, 1:][..., ::2] = 7
        v[...] += v[:, :1] * 2
        for row in whole[0, 9:11]:
            row -= 100
    assert_array_equal(x, wanted)


@layouts
def test_a_view_shows_later_writes(layout, model_file):
    x = weft.tensor(RAMP, layout)
    part, flat = x[:, 1:3], weft.flatten(x, start=1)
    column = x[0, 1:4, 0, 0]
    x *= 2
    assert_array_equal(part, 2 * RAMP[:, 1:3])
    flat += 1
    assert_array_equal(part + 0, 2 * RAMP[:, 1:3] + 1)
    total, _ = weft.Model(model_file)(np.zeros((1, 3), np.float32), column)
    assert_array_equal(total, 2 * RAMP[:1, 1:4, 0, 0] + 1)


@layouts
def test_a_reshape_that_numpy_copies_is_a_copy(layout):
    x = weft.tensor(RAMP, layout)
    rows = weft.reshape(weft.permute(x, axes=(0, 2, 3, 1)), shape=(-1, 18))
    rows += 1
    assert_array_equal(x, RAMP)
    assert_array_equal(rows, RAMP.transpose(0, 2, 3, 1).reshape(-1, 18) + 1)


def test_a_view_that_is_read_again_is_not_copied_again():
    x = weft.tensor(RAMP, "nchw4c", context=weft.Context())
    part = x[:, 1:3]
    before = x.context.statistics().launches
    weft.add(part, part)
    assert x.context.statistics().launches == before + 1


def test_bytes_with_a_scale_and_wide_integers_keep_their_bits():
    for array, scale in ((RAMP.astype(np.int8), 0.1), (RAMP.astype(np.int64) + 2**60, None)):
        x = weft.tensor(array, "nchw4c", scale=scale)
        weft.convert(x[:, 5:7], out=x[:, 1:3])
        array[:, 1:3] = array[:, 5:7]
        assert_array_equal(x, array)


def test_threads_may_write_neighbouring_channels():
    x = weft.tensor(np.zeros_like(RAMP), "nchw4c")

    def count(channel):
        view = x[:, channel]
        for _ in range(20):
            view += 1

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(count, range(18)))
    assert_array_equal(x, np.full_like(RAMP, 20))


def any_view(draw, x, array):
    kind = draw.choice(["index", "index", "slice", "permute", "flatten", "reshape"])
    if kind == "permute":
        axes = draw.sample(range(array.ndim), array.ndim)
        return weft.permute(x, axes=axes), array.transpose(axes)
    if kind == "flatten":
        start = draw.randrange(array.ndim)
        return weft.flatten(x, start=start), array.reshape(*array.shape[:start], -1)
    if kind == "reshape":
        shape = draw.sample(array.shape, array.ndim)
        return weft.reshape(x, shape=shape), array.reshape(shape)
    starts = [draw.randrange(-size, size) for size in array.shape]
    steps = [draw.choice([1, 1, 2]) for _ in starts]
    index = [slice(start, None, step) for start, step in zip(starts, steps, strict=True)]
    if kind == "slice":
        return weft.slice(x, starts=starts, steps=steps), array[tuple(index)]
    index = [draw.choice([part, slice(None), slice(part.start % 2 + 1)]) for part in index]
    if array.ndim > 1 and draw.random() < 0.3:
        index[draw.randrange(array.ndim)] = 0
    return x[tuple(index)], array[tuple(index)]


@layouts
def test_random_views_of_views_are_numpys(layout):
    context = weft.Context(variant="general")  # which needs few programs
    for seed in range(40):
        draw = random.Random(seed)
        pairs = [(weft.tensor(RAMP, layout, context=context), RAMP.copy())]
        for step in range(8):
            pairs.append(any_view(draw, *draw.choice(pairs[-3:])))
            for each in draw.choice(pairs):
                each += step + 1
            for x, array in draw.sample(pairs, 2) + pairs[:1]:
                assert_array_equal(x, array, f"seed {seed}, step {step}")
