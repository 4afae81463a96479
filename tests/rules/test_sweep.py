"""A seeded part of the sweep. sweep.py runs all of it."""

import random

from sweep import Mutant, all_mutants, disagreements, errors_of, execute, seed_models


def test_the_seeds_run_and_pass(tmp_path):
    seeds = [Mutant("", place, model) for place, model in seed_models()]
    execute(seeds)
    assert [
        (seed.story, seed.outcome) for seed in seeds if not isinstance(seed.outcome, dict)
    ] == []
    assert errors_of(seeds, tmp_path) == [None] * len(seeds)


def test_verdicts_on_altered_models_match_execution(tmp_path):
    mutants = random.Random(0).sample(all_mutants(), 1500)
    execute(mutants)
    assert {dict, str} <= {type(mutant.outcome) for mutant in mutants}
    assert disagreements(mutants, tmp_path) == []
