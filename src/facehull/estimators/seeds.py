"""From scikit-learn's `random_state` to the seeds that `facehull.core` takes."""

from numbers import Integral
from typing import Any

from sklearn.utils import check_random_state


def seed_of(random_state: Any) -> int:
    return int(random_state if isinstance(random_state, Integral) else check_random_state(random_state).randint(2**31))
