"""Every function against the provers' crates or a definition."""

import hashlib

import goldleaf
import numpy as np
import pytest
from project import P, code_blocks, commit_case, known_answers, splitmix

ROOTS_OF_UNITY = {"winterfell": 7277203076849721926, "plonky3": 1753635133440165772}


def small(name):
    cases = [
        case
        for case in known_answers(name)
        if case.get("rows", case.get("leaves", 1)) * case.get("columns", 1) <= 2**12
    ]
    assert len(cases) > 10
    return cases


def evaluate(coefficients, convention, shift, n):
    root = pow(ROOTS_OF_UNITY[convention], 2**32 // n, P)
    points = [shift * pow(root, i, P) for i in range(n)]
    return [sum(c * pow(x, j, P) for j, c in enumerate(coefficients)) % P for x in points]


def test_transforms():
    for case in small("ntt"):
        array = splitmix(case["seed"], case["rows"], case["columns"])
        if case["op"] == "lde":
            result = goldleaf.lde(array, case["blowup"], convention=case["convention"])
        else:
            inverse = case["op"] == "intt"
            result = goldleaf.ntt(array, inverse=inverse, convention=case["convention"])
        assert hashlib.sha256(result.tobytes()).hexdigest() == case["sha256"], case


@pytest.mark.parametrize("convention", ROOTS_OF_UNITY)
@pytest.mark.parametrize("algorithm", ["auto", "dft", "cooley-tukey", "six-step"])
def test_transform_options(convention, algorithm):
    coefficients = [0, 1, P - 1, 2**32 + 1, 2**32 - 1, P, 2**64 - 1, 5]
    options = {"convention": convention, "shift": 3}
    values = evaluate(coefficients, convention, 3, 8)
    assert goldleaf.ntt(coefficients, algorithm=algorithm, **options).tolist() == values
    reversed_values = goldleaf.ntt(coefficients, order="bit-reversed", **options)
    assert reversed_values.tolist() == [values[i] for i in (0, 4, 2, 6, 1, 5, 3, 7)]
    extension = goldleaf.lde(coefficients, 2, order="natural", from_coefficients=True, **options)
    assert extension.tolist() == evaluate(coefficients, convention, 3, 16)


def test_hashes():
    for case in small("hash"):
        digests = goldleaf.hash_rows(splitmix(case["seed"], 1, case["elements"]), case["hash"])
        assert digests.shape == (1, 32)
        assert digests.tobytes().hex() == case["digest"], case


def test_trees():
    for case in small("merkle"):
        leaves = splitmix(case["seed"], case["leaves"], 4).view(np.uint8)
        tree = goldleaf.merkle(leaves, case["hash"])
        assert tree.root.hex() == case["root"], case
        assert goldleaf.merkle([bytes(leaf) for leaf in leaves], case["hash"]).root == tree.root
        if "path" in case:
            opening = tree.open(case["index"])
            assert opening.leaf == bytes(leaves[case["index"]])
            assert [digest.hex() for digest in opening.path] == case["path"]
            claim = {key: case[key] for key in ("leaves", "index", "hash")}
            assert goldleaf.verify(opening, root=tree.root, **claim)


def test_commitments():
    for case in small("commit"):
        trace = splitmix(case["seed"], case["rows"], case["columns"])
        made = goldleaf.commit(trace, case["blowup"], case["hash"], convention=case["convention"])
        assert made.root == bytes.fromhex(case["root"]), case


@pytest.mark.parametrize("keep", ["everything", "coefficients"])
@pytest.mark.parametrize("convention", ROOTS_OF_UNITY)
def test_openings_lead_to_the_known_root(convention, keep):
    trace, options, root = commit_case(convention, "blake3")
    commitment = goldleaf.commit(trace, keep=keep, **options)
    leaves, columns = len(trace) * options["blowup"], trace.shape[1]
    assert (commitment.leaves, commitment.columns) == (leaves, columns)
    indices = [0, leaves - 1, 5, 5]
    claim = {"root": bytes.fromhex(root), "leaves": leaves, "columns": columns, "hash": "blake3"}
    for index, opening in zip(indices, commitment.open_many(indices), strict=True):
        assert opening == commitment.open(index)
        assert goldleaf.verify(opening, index=index, **claim)
    assert commitment.open_many([]) == []


def test_a_commit_takes_coefficients_and_a_shift():
    coefficients = [3, 1, 4, 1]
    leaves = goldleaf.hash_rows(evaluate(coefficients, "winterfell", 5, 8))
    commitment = goldleaf.commit(coefficients, 2, shift=5, from_coefficients=True)
    assert commitment.root == goldleaf.merkle(leaves).root


@pytest.mark.parametrize("algorithm", ["auto", "simple", "standard", "advanced"])
@pytest.mark.parametrize("count", [0, 1, 5000])
@pytest.mark.parametrize("bits", [None, 5])
def test_sort(algorithm, count, bits):
    words = splitmix(1, count, 2)
    for items in words[:, 0], words[:, 0].astype(np.uint32), words.astype(np.uint32):
        keys = items if items.ndim == 1 else items[:, 0]
        expected = items[np.argsort(keys % 2**bits if bits else keys, kind="stable")]
        result = goldleaf.sort(items, bits=bits, algorithm=algorithm)
        np.testing.assert_array_equal(result, expected, strict=True)
        goldleaf.sort(in_place := items.copy(), bits=bits, algorithm=algorithm, out=in_place)
        np.testing.assert_array_equal(in_place, expected)


def test_the_manual():
    names = {}
    for block in code_blocks("python.md", "python"):
        exec(block, names)
