import pytest

from proxy_tasks.corpora.cells import parse_integer, parse_number, parse_yes_no
from proxy_tasks.errors import InputError

NUMBERS = {" 1.5 ": 1.5, "1,5": 1.5, "0,125": 0.125, "1.234": 1.234, "−2": -2, "1e3": 1000, 7: 7, 0.25: 0.25}
GROUPED = {"1,234.5": 1234.5, "1.234,5": 1234.5, "1 234": 1234, "1,234,567": 1234567}


@pytest.mark.parametrize(
    ("parse", "readings"),
    [
        (parse_number, NUMBERS | GROUPED),
        (parse_integer, {"007": 7, "3.0": 3, "3,0": 3, " -4": -4, 5.0: 5, "9007199254740993": 2**53 + 1}),
        (parse_yes_no, {"Y": True, " yes ": True, "TRUE": True, "1": True, True: True}),
        (parse_yes_no, {"n": False, "No": False, "FALSE": False, "0": False, False: False}),
    ],
)
def test_values_are_read_as_people_type_them(parse, readings):
    assert {typed: parse(typed) for typed in readings} == readings


@pytest.mark.parametrize(
    ("parse", "values", "cause"),
    [
        (parse_number, ["nan", "inf", float("nan"), True, None, "", "1_0", "1,2,3", [1]], "not a number"),
        (parse_number, ["1e999", 10**400], "too large"),
        (parse_number, ["1,234"], "ambiguous: write 1234 or 1.234"),
        (parse_integer, ["1,000", "1.000"], "ambiguous: write 1000 or 1$"),
        (parse_integer, ["2.5", 2.5], "not a whole number"),
        (parse_integer, [True, "²"], "not a number"),
        (parse_yes_no, ["maybe", "", None, 2], "neither yes nor no"),
    ],
)
def test_doubtful_values_are_refused_with_the_cause(parse, values, cause):
    for value in values:
        with pytest.raises(InputError, match=cause):
            parse(value)
