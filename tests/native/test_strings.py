import pickle
import random

import numpy as np
import pytest

from syntactic_w2v.native._strings import StringIndex, any_starts_with, are_strings, take


class Colliding(str):
    def __hash__(self):
        return 7


@pytest.mark.parametrize("kind", [str, Colliding])
@pytest.mark.parametrize("size", [0, 1, 2, 16, 17, 300])
def test_an_index_numbers_strings_as_a_dictionary_does(size, kind):
    draw = random.Random(size)
    strings = [kind("".join(draw.choices("aé𐍈", k=draw.randrange(5)))) for _ in range(size)]
    numbers = {string: number for number, string in enumerate(dict.fromkeys(strings))}
    index = StringIndex([None, *strings])
    assert index.strings == list(numbers)
    assert index.numbers.tolist() == [-1, *map(numbers.get, strings)]
    asked = (*reversed(strings), kind("other"), None)
    for each in index, pickle.loads(pickle.dumps(index)):
        assert each.find(asked).tolist() == [numbers.get(string, -1) for string in asked]


def test_take_picks_strings_and_refuses_a_position_outside():
    assert take(["a", "b", "c"], np.array([2, 0, 2] * 10, np.int32)) == ["c", "a", "c"] * 10
    for outside in -1, 3:
        for positions in [outside], [0] * 30 + [outside]:
            with pytest.raises(IndexError):
                take(["a", "b", "c"], np.array(positions))


def test_the_checks_reach_the_last_item():
    words = ["a#"] * 40
    assert are_strings([*words, np.str_("b")])
    assert not are_strings([*words, 1])
    assert any_starts_with([*words, "", "#b"], "#")
    assert not any_starts_with([*words, ""], "#")
