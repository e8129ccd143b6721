from dataclasses import replace

import pytest
from made_up import ENGINE, face_named

from facehull.matching.same_faces import pair_faces


@pytest.mark.parametrize(
    ("box", "is_same"), [((15, 15, 72, 72), True), ((30, 30, 55, 55), False), ((50, 0, 140, 90), False)]
)
def test_in_one_file_a_tighter_box_is_the_same_face_and_a_speck_or_a_neighbour_is_not(box, is_same):
    stored, fresh, size = replace(face_named("a0"), id=7), replace(face_named("b0"), box=box), (1000, 100)
    assert pair_faces([fresh], size, [stored], size, ENGINE.population, same_file=True) == ({0: 7} if is_same else {})
