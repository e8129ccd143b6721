"""The methods of both papers as scikit-learn estimators, for any data."""

from facehull.estimators.archetypes import Archetypes
from facehull.estimators.exemplars import ExemplarClassifier, ExemplarClustering
from facehull.estimators.ranking import ArchetypeHullRanking

__all__ = ["ArchetypeHullRanking", "Archetypes", "ExemplarClassifier", "ExemplarClustering"]
