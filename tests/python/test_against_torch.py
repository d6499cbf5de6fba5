"""Each test compiles a few kernels, so its examples vary what costs no more: shapes and layouts."""

import pytest
import weft

torch = pytest.importorskip("torch")
hypothesis = pytest.importorskip("hypothesis")
F, given, st = torch.nn.functional, hypothesis.given, hypothesis.strategies
examples = hypothesis.settings(max_examples=25, deadline=None, derandomize=True, database=None)
layouts = st.sampled_from(["nchw", "nhwc", "nchw4c", "nchw8c", "nchw16c"])


@st.composite
def features(draw, channels=1, least=1):
    """As torch holds them: plain, channels_last, or a slice of either."""
    sizes = [draw(st.integers(*limits)) for limits in [(1, 2), (1, 5), (least, 7), (least + 1, 8)]]
    sizes[1] *= channels
    x = torch.randn(sizes, generator=torch.Generator().manual_seed(draw(st.integers(0, 99))))
    if draw(st.booleans()):
        x = x.contiguous(memory_format=torch.channels_last)
    return x[..., 1:] if draw(st.booleans()) else x


def assert_agree(ours, theirs):
    torch.testing.assert_close(ours.torch(), theirs, rtol=1e-5, atol=2e-5)


def test_channels_last_is_nhwc_both_ways_with_no_launch():
    context = weft.Context()
    x = torch.rand(2, 5, 3, 4, requires_grad=True).contiguous(memory_format=torch.channels_last)
    ours = weft.tensor(x, context=context)
    assert (ours.layout, ours.torch().stride()) == ("nhwc", x.stride())
    assert torch.equal(ours.torch(), x)
    assert context.statistics().launches == 0


def test_torchs_types_and_operators():
    x = torch.tensor([1.5, -2], dtype=torch.bfloat16)
    assert weft.tensor(x, dtype=torch.float16).torch().dtype == torch.float16
    assert (x + weft.tensor(x)).torch().tolist() == [3, -4]
    assert all(record["ok"] for record in weft.check("relu", x, expect=x.relu()))


@examples
@given(features(), layouts, layouts)
def test_a_gate(x, layout, to):
    ours = weft.tensor(x, layout)
    gate = weft.mean(ours, axes=(2, 3), keepdims=True, then="sigmoid")
    assert_agree(weft.mul(ours, gate, layout=to), x * x.mean((2, 3), keepdim=True).sigmoid())


@examples
@given(features(channels=4), layouts)
def test_a_pixel_shuffle(x, to):
    assert torch.equal(weft.pixel_shuffle(x, factor=2, layout=to).torch(), F.pixel_shuffle(x, 2))


@examples
@given(features(), st.tuples(st.integers(1, 9), st.integers(1, 9)), layouts)
def test_pools_and_resizes_to_a_size(x, size, to):
    assert_agree(weft.adaptive_avg_pool2d(x, size=size, layout=to), F.adaptive_avg_pool2d(x, size))
    ours = weft.resize(x, size=size, mode="bilinear", layout=to)
    assert_agree(ours, F.interpolate(x, size, mode="bilinear"))


@examples
@given(features(least=3), st.integers(1, 3), st.integers(0, 1), st.booleans())
def test_a_max_pool(x, stride, padding, ceil_mode):
    window = {"stride": stride, "padding": padding, "ceil_mode": ceil_mode}
    assert_agree(weft.max_pool2d(x, kernel=3, **window), F.max_pool2d(x, 3, **window))


@examples
@given(features(channels=2, least=3), st.integers(1, 2), st.integers(0, 2), st.integers(1, 2))
def test_a_convolution(x, stride, padding, groups):
    w = torch.linspace(-1, 1, 6 * x.shape[1] // groups * 6).reshape(6, -1, 3, 2)
    bias, window = torch.arange(6.0), {"stride": stride, "padding": padding, "groups": groups}
    assert_agree(weft.conv2d(x, w, bias, **window), F.conv2d(x, w, bias, **window))


@examples
@given(features(least=3), st.integers(1, 2), st.booleans())
def test_a_volume_through_a_small_u_net(planes, stride, is_channels_last):
    x = torch.stack([planes, -planes, planes.flip(3)], 2)
    x = x.contiguous(memory_format=torch.channels_last_3d) if is_channels_last else x
    w = torch.linspace(-1, 1, 4 * x.shape[1] * 12).reshape(4, -1, 2, 3, 2)
    window = {"stride": (1, stride, 2), "padding": (1, 0, 1)}
    y = F.conv3d(x, w, **window)
    assert_agree(weft.conv3d(x, w, **window), y)
    assert_agree(weft.conv_transpose3d(y / 8, w, **window), F.conv_transpose3d(y / 8, w, **window))
    assert_agree(weft.max_pool3d(x, kernel=3, **window), F.max_pool3d(x, 3, **window))
    ours = weft.resize3d(x, size=(5, 4, 9), mode="trilinear")
    assert_agree(ours, F.interpolate(x, (5, 4, 9), mode="trilinear"))


@examples
@given(features(), st.integers(-4, 3))
def test_a_softmax(x, axis):
    assert_agree(weft.softmax(x, axis=axis), x.softmax(axis))
