"""Both papers' methods on NETWORK's descriptors, beside its plain cosine and facehull's own method."""

from benchmarks.data import NETWORK, NEURAL, pointing_clips
from benchmarks.ranking_paper import identify, verify
from benchmarks.report import percent, table
from facehull.research import protocols
from facehull.research.face_set import face_set_of
from facehull.research.systems import Learner
from facehull.vision.engine import load_engine

SYSTEMS = ("plain", "basic", "ahr", "ranking", "vote", "hull")
LFW_ARCHETYPES = 1000


def on_clips():
    engine = load_engine(NEURAL)
    enrolled, probes = (
        face_set_of(((name, scan) for name, (scan,) in pointing_clips(series, enrolling=series == 1).items()), engine)
        for series in (1, 2)
    )
    return protocols.identification(Learner(engine), list(SYSTEMS), enrolled, probes)


def main():
    columns = [(identify("wild83", SYSTEMS, setup=NEURAL), "rank_1"), (on_clips(), "rank_1")]
    columns.append((verify(["plain", "basic", "ahr", "hull"], LFW_ARCHETYPES, NEURAL), "accuracy"))
    rows = ([each, *(percent(of[each][key]) if each in of else "" for of, key in columns)] for each in SYSTEMS)
    table([NETWORK, "wild83, rank 1", "Pointing'04 clips, rank 1", "LFW, accuracy"], rows)


if __name__ == "__main__":
    main()
