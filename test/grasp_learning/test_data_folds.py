from pathlib import Path

import pytest

from grasp_core.errors import InputError
from grasp_learning.data import Example, split

EXAMPLES = [Example(Path(f"a/pcd{n:04}r.png"), object_id=str(n // 3)) for n in range(300)]


@pytest.mark.parametrize("by", ["image", "object"])
def test_folds_hold_out_each_example_once_and_tenths_make_up_fifths(by):
    seen = []
    for fold in range(5):
        rest, held_out = split(EXAMPLES, by, fold)
        tenths = split(EXAMPLES, by, fold, 10)[1] + split(EXAMPLES, by, fold + 5, 10)[1]
        assert set(tenths) == set(held_out) == set(EXAMPLES) - set(rest)
        assert 30 <= len(held_out) <= 90
        seen += held_out
    assert sorted(seen, key=lambda example: example.image) == EXAMPLES


def test_an_object_is_never_on_both_sides():
    rest, held_out = split(EXAMPLES, "object", 0)
    assert {each.object_id for each in rest}.isdisjoint(each.object_id for each in held_out)


@pytest.mark.parametrize("name", ["abc.png", "elsewhere/ABC.JPG"])
def test_a_fold_is_the_sha256_of_the_name_alone(name):
    fold = 0xBA7816BF8F01CFEA414140DE5DAE2223B00361A396177A9CB410FF61F20015AD % 5  # FIPS 180
    example = Example(Path(name))
    assert split([example], "image", fold) == ([], [example])
    assert example in split([*EXAMPLES, example], "image", fold)[1]


@pytest.mark.parametrize(
    ("by", "fold", "folds", "cause"),
    [
        ("object", 0, 5, "z.txt"),
        ("scene", 0, 5, "image, object"),
        ("image", 5, 5, "0 to 4"),
        ("image", 0, 1, "at least 2"),
    ],
)
def test_an_impossible_split_is_refused(by, fold, folds, cause):
    with pytest.raises(InputError, match=cause):
        split([Example(Path("a.png"))], by, fold, folds)
