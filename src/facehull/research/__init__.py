"""Training, evaluation, baselines and their plots."""
