import math

import pytest

from reloclab import InputError, load_experiment
from reloclab.numbers import format_fixed, format_number, format_short, parse_number, split_list


def test_numbers_are_written_for_people():
    numbers = [-1106.9463, -106.9463, 0.123456, -0.0, 2_000_000, -math.inf, 2.5e-7]
    assert list(map(format_number, numbers)) == ["−1,107", "−106.9", "0.1235", "0", "2,000,000", "−∞", "2.5e−07"]
    assert format_number(52.64, 3, signed=True) == "+52.6"
    assert format_fixed(-0.001, 1) == "0.0"
    assert [format_short(number) for number in (999, 250_000, -1.5e6)] == ["999", "250k", "−1.5M"]


@pytest.mark.parametrize(
    ("text", "whole", "number"),
    [
        ("2.000.000", True, 2_000_000),
        ("250,000", True, 250_000),
        ("250 000", True, 250_000),
        ("1.500", True, 1500),
        ("2.5e5", True, 250_000),
        ("9223372036854775807", True, 2**63 - 1),
        ("1.234,5", False, 1234.5),
        ("−1,234.5", False, -1234.5),
        ("0,125", False, 0.125),
        ("0.500", False, 0.5),
        ("2.125", False, 2.125),
    ],
)
def test_typed_numbers_are_read_as_meant(text, whole, number):
    assert parse_number(text, whole) == number


@pytest.mark.parametrize(("text", "whole"), [("250.000", True), ("-1.000", False), ("1,500", False)])
def test_a_mark_that_could_be_either_is_questioned(text, whole):
    with pytest.raises(InputError, match="ambiguous"):
        parse_number(text, whole)


def test_lists_keep_decimal_commas_or_question_them():
    assert split_list("0,5; 0,7") == split_list("0,5 0,7") == split_list("0,5, 0,7") == ["0,5", "0,7"]
    assert split_list("0,1,5") == split_list("0, 1 ,5,") == ["0", "1", "5"]
    assert split_list("0.1,0.5") == ["0.1", "0.5"]
    for text in ("0,5", "1,000,000", "1 000", "1,000,2,000"):
        with pytest.raises(InputError, match="ambiguous"):
            split_list(text)


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("steps = 250.000", "steps: .*ambiguous: type 250000 or 250"),
        ('steps = "250.000"', "steps: .*ambiguous"),
        ("steps = 250,000", "steps = 250,000. Write numbers as"),
        ("steps = " + "9" * 5000, "too large"),
        ("steps = 0x" + "f" * 5000, "steps: .*too large"),
        (f'steps = "{"9" * 5000}"', "steps: .*too large"),
        ("steps = 10\ncost = " + "9" * 400, "cost: .*too large"),
    ],
    ids=range(7),
)
def test_files_name_a_number_that_cannot_be_read(tmp_path, line, cause):
    (tmp_path / "typed.toml").write_text(f'{line}\n[domain]\ntiles = "S.A"\n')
    with pytest.raises(InputError, match=cause):
        load_experiment(tmp_path / "typed.toml")
