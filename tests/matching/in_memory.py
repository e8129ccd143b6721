import numpy as np

from facehull.core.samples import group_rows
from facehull.matching.calibration import learn_thresholds, sample_rows
from facehull.matching.judge import Judge
from facehull.matching.matcher import Matcher
from facehull.matching.roster import Directory, template_of


def matcher_of(descriptors, labels, population):
    """A gallery builds the same from its stored parts."""
    directions = population.directions(descriptors)
    templates = {int(labels[rows[0]]): template_of(directions[rows], rows) for rows in group_rows(labels)}
    sample = sample_rows(labels)
    thresholds = learn_thresholds(directions[sample], labels[sample], templates, population)
    means = np.array([template.mean for template in templates.values()])
    people = np.array(list(templates))
    own = thresholds.own(population, people, means)
    directory = Directory(people, means, lambda some: {p: templates[p] for p in some.tolist()}, thresholds.space, own)
    return Matcher(population, directory, thresholds.strangers)


def judge_of(descriptors, labels, population, rate=0.01):
    return Judge(matcher_of(descriptors, labels, population), {}, rate)
