import numpy as np
import pytest
from harness import line, output, refusal, save, splitmix, to_text
from hypothesis import given
from hypothesis import strategies as st

ALGORITHMS = ["auto", "simple", "standard", "advanced"]
DTYPES = {"u32": "<u4", "u64": "<u8", "pairs": "<u4"}


def items(kind, count):
    """Full-range words: keys are no field elements."""
    words = ~splitmix(count, count, 2 if kind == "pairs" else 1)
    words[::3, 0] = 2**64 - 1
    return words.astype(DTYPES[kind])


def stably_sorted(array, bits):
    return array[np.argsort(array[:, 0].astype("u8") & np.uint64(2**bits - 1), kind="stable")]


@given(st.sampled_from(list(DTYPES)), st.sampled_from(ALGORITHMS), st.integers(0, 3000), st.data())
def test_any_length_and_bits(kind, algorithm, count, data):
    array = items(kind, count)
    bits = data.draw(st.integers(1, 8 * array.itemsize))
    options = "--type", kind, "--bits", bits, "--algorithm", algorithm, "--output-format", "raw"
    result = output("sort", save("in.bin", array), "-o", "-", *options)
    assert result == stably_sorted(array, bits).tobytes()


@pytest.mark.parametrize("kind", DTYPES)
@pytest.mark.parametrize("count", [0, 1, 77])
def test_npy_and_text(kind, count):
    array = items(kind, count)
    expected = stably_sorted(array, 64)
    output("sort", save("in.csv", "key\n" + to_text(array)), "-o", "out.npy", "--type", kind)
    result = np.load("out.npy")
    assert result.dtype == array.dtype
    assert np.array_equal(result, expected if kind == "pairs" else expected[:, 0])
    for name in "out.npy", save("wide.npy", array.astype(">u8", order="F")):
        assert output("sort", name, "-o", "-", "--type", kind).decode() == to_text(expected, " ")


def test_two_million_keys_onto_their_own_file(device):
    array = items("u32", 2_000_000)
    output("sort", save("keys.bin", array), "-o", "keys.bin", "--type", "u32", "--device", device)
    assert np.array_equal(np.fromfile("keys.bin", "<u4"), np.sort(array[:, 0]))


def test_numpy_default_integers_are_taken_by_value():
    assert (
        line("sort", save("in.npy", np.array([3, 1, 2])), "-o", "-", "--type", "u32") == "1\n2\n3"
    )


@pytest.mark.parametrize(
    ("name", "content", "options", "cause"),
    [
        ("in.txt", f"{2**32}", "--type u32", "32 bits"),
        ("in.txt", f"{2**64}", "--type u64", "64 bits"),
        ("in.npy", np.array([[1, 2**32]]), "--type pairs", "32 bits"),
        ("in.npy", np.array([-1], "i4"), "--type u32", "negative"),
        ("in.npy", np.array([-1]), "--type u64", "negative"),
        ("in.txt", "3 1 2", "--type u32", "3 columns"),
        ("in.txt", "1\n2\n", "--type pairs", "1 column"),
        ("in.txt", "pear\napple\n", "--type u32", "empty"),
        ("in.bin", bytes(12), "--type pairs", "12 bytes"),
        ("in.bin", bytes(4), "--type u32 --bits 33", "--bits"),
        ("in.bin", bytes(4), "--type u32 --bits 0", "--bits"),
    ],
)
def test_refused(name, content, options, cause):
    assert cause in refusal("sort", save(name, content), "-o", "-", *options.split())
