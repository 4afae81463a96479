"""The rules of layers and of ONNX Runtime's own ops, against what ONNX Runtime does."""

import pytest
from probes import observe, read_probes, score, variations, with_free_dims


@pytest.mark.parametrize("probe", read_probes(), ids=lambda probe: probe.place)
def test_claims_match_execution(probe, tmp_path):
    fixed = probe.model()
    free, sizes = with_free_dims(fixed)
    runs = observe(free, variations(sizes))
    _, as_written = runs[0]
    assert not isinstance(as_written, str), as_written
    for model, its_runs in ((fixed, runs[:1]), (free, runs)):
        found = score(model, its_runs, tmp_path)
        assert found.falsehoods == []
        assert bool(found.inexact) != probe.exact, found.inexact
