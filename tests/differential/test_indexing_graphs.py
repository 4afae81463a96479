"""Requirements foresee where computed indices leave their table, and rule out no size that runs."""

from indexing_graphs import judge, observe

GRAPHS = 60


def test_few_graphs_fail_unforeseen(tmp_path):
    verdicts = [judge(*observe(seed), tmp_path) for seed in range(GRAPHS)]
    assert [falsehood for _, falsehoods in verdicts for falsehood in falsehoods] == []
    assert sum(bool(unforeseen) for unforeseen, _ in verdicts) <= GRAPHS // 10
