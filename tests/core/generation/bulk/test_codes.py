import re

import pytest
from hypothesis import given, seed, settings
from hypothesis import strategies as st

from owlsmith.core.generation.bulk.check_digit_codes import codes_like


def weighted(code, weights):
    digits = [10 if digit == "X" else int(digit) for digit in re.findall("[0-9X]", code)]
    return sum(digit * weight for digit, weight in zip(digits[::-1], weights, strict=False))


@pytest.mark.parametrize(
    ("name", "sample", "is_right"),
    [
        ("has isbn", "urn:isbn:978-0-306-40615-7", lambda code: weighted(code, [1, 3] * 7) % 10 == 0),
        ("gtin 8", "73513537", lambda code: weighted(code, [1, 3] * 7) % 10 == 0),
        ("isbn 10", "080442957X", lambda code: weighted(code, range(1, 11)) % 11 == 0),
        ("eissn", "0378-5955", lambda code: weighted(code, range(1, 11)) % 11 == 0),
        ("orcid", "0000-0002-1825-0097", lambda code: weighted(code, [2**n for n in range(16)]) % 11 == 1),
        ("iban", "DE89370400440532013000", lambda code: int(f"{code[4:]}1314{code[2:4]}") % 97 == 1),
    ],
)
def test_different_numbers_give_different_codes_that_check(name, sample, is_right):
    codes = codes_like(name, sample)
    assert is_right(sample)

    @seed(1)
    @settings(max_examples=10, deadline=None, database=None)
    @given(st.sets(st.integers(0, len(codes) - 1), min_size=2, max_size=9))
    def holds(numbers):
        made = {codes[number] for number in numbers}
        assert len(made) == len(numbers)
        assert all(map(is_right, made))
        assert {re.sub("[0-9X]", "9", code) for code in made} == {re.sub("[0-9X]", "9", sample)}

    holds()


@pytest.mark.parametrize(("name", "sample"), [("mean", "73513537"), ("isbn", "unknown"), ("isbn", "12345")])
def test_other_values_are_left_alone(name, sample):
    assert codes_like(name, sample) is None
