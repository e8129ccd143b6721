"""A matcher straight from descriptors, for trials. A gallery builds the same from its stored parts."""

import numpy as np

from facehull.arrays import Indices, Matrix
from facehull.core.samples import group_rows
from facehull.matching.calibration import learn_thresholds, sample_rows
from facehull.matching.matcher import Matcher
from facehull.matching.roster import Directory, template_of
from facehull.vision.population import Population


def matcher_of(descriptors: Matrix, labels: Indices, population: Population) -> Matcher:
    return matcher_of_directions(population.directions(descriptors), labels, population)


def matcher_of_directions(directions: Matrix, labels: Indices, population: Population) -> Matcher:
    templates = {int(labels[rows[0]]): template_of(directions[rows], rows) for rows in group_rows(labels)}
    people, means = np.array(list(templates)), np.array([template.mean for template in templates.values()])
    sample = sample_rows(labels)
    thresholds = learn_thresholds(directions[sample], labels[sample], templates, population)
    own = thresholds.own(population, people, means)
    directory = Directory(
        people, means, lambda some: {each: templates[each] for each in some.tolist()}, thresholds.space, own
    )
    return Matcher(population, directory, thresholds.strangers)
