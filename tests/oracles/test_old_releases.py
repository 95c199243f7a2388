"""Each example prints, on the release that it was written for, what it prints when it is cured."""

import pytest
from cure_cases import all_cases, check


@pytest.mark.parametrize("case", all_cases("was"), ids=str)
def test_an_example_needs_no_cure_on_its_own_release(real, case):
    check(real, case)
