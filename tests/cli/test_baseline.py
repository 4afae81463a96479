import json

import pytest

RECORD = ("check", ".", "--write-baseline", "known.json")
COMPARE = ("check", ".", "--baseline", "known.json", "--deny-warnings")
UNUSED = "g (float[N] x{}) => (y) {{ y = Relu(x) }}"


@pytest.fixture
def recorded(bbc, write, tmp_path):
    for name in ("warned", "broken", "clean"):
        write(f"models/{name}")
    assert bbc(*RECORD).returncode == 0
    return tmp_path / "known.json"


def models_in(baseline):
    return [entry["model"] for entry in json.loads(baseline.read_text())["findings"]]


def test_known_findings_fail_no_run_and_make_no_model_ok(bbc, recorded):
    assert models_in(recorded) == ["models/broken.onnxtxt", "models/warned.onnxtxt"]
    done = bbc(*COMPARE)
    assert (done.returncode, done.stderr) == (0, "")
    assert "known: models/broken.onnxtxt (1 error in the baseline)" in done.stdout


def test_a_new_finding_fails(bbc, write, recorded):
    write("models/broken", "g (float[2] x, float[5] w) => (y) { [add] y = Add(x, w) }")
    assert bbc(*COMPARE).returncode == 1


def test_one_more_place_with_a_known_fault_is_new(bbc, write):
    write("m", UNUSED.format(", float[N] a"))
    bbc(*RECORD)
    write("m", UNUSED.format(", float[N] a, float[N] b"))
    assert "the baseline has only 1 of these 2" in bbc(*COMPARE).stderr


def test_findings_outlast_an_export_that_renames_and_moves_nodes(bbc, write, tmp_path):
    graph = """g (float[2] x, float[3] w) => (y) {{ {2}
        [Relu_{0}] val_{0} = Relu(x)
        [Abs_{1}] val_{1} = Abs(x)
        [Add_{0}] y = Add(val_{0}, w) }}"""
    write("m", graph.format(1, 2, ""))
    bbc(*RECORD)
    before = (tmp_path / "known.json").read_text()
    write("m", graph.format(17, 40, "unread = Constant<value_int = 1>()"))
    done = bbc(*COMPARE)
    assert (done.returncode, done.stderr) == (0, "")
    bbc(*RECORD)
    assert (tmp_path / "known.json").read_text() == before


def test_findings_that_are_gone_are_reported(bbc, write, recorded, tmp_path):
    write("models/broken", UNUSED.format(""))
    (tmp_path / "models/warned.onnxtxt").unlink()
    done = bbc(*COMPARE)
    assert (done.returncode, done.stderr.count("warning[finding-gone]")) == (0, 2)
    bbc(*RECORD)
    assert models_in(recorded) == []


def test_a_run_on_some_models_leaves_the_entries_of_the_others(bbc, recorded, tmp_path):
    before = recorded.read_text()
    for flag in ("--baseline", "--write-baseline"):
        done = bbc("check", "broken.onnxtxt", flag, "../known.json", cwd=tmp_path / "models")
        assert (done.returncode, done.stderr) == (0, "")
    assert recorded.read_text() == before


def test_a_misspelt_dim_is_never_known(bbc, recorded):
    assert bbc(*RECORD, "--dim", "typo=1").returncode == 1
    assert "unknown-dim" not in recorded.read_text()


def test_it_reads_the_same_however_it_was_saved(bbc, recorded):
    text = recorded.read_text().replace("\n", "\r\n").replace("  ", "\t")
    recorded.write_bytes(b"\xef\xbb\xbf" + text.encode())
    assert bbc(*COMPARE).returncode == 0


@pytest.mark.parametrize("contents", ['{"dims": {"N": 1}}', "{}", "notes"])
def test_a_file_that_is_no_baseline_is_not_replaced(bbc, write, tmp_path, contents):
    write("broken")
    (tmp_path / "known.json").write_text(contents)
    assert bbc(*RECORD).returncode == 2
    assert (tmp_path / "known.json").read_text() == contents


def test_findings_outlast_an_edit_that_moves_their_binding(bbc, write, tmp_path):
    write("limited")
    settings = {"models": {"*.onnxtxt": {"dims": {"S": "1..8"}}}}
    (tmp_path / "bbc.json").write_text(json.dumps(settings))
    bbc(*RECORD)
    (tmp_path / "bbc.json").write_text(json.dumps(settings, indent=2))
    done = bbc(*COMPARE)
    assert (done.returncode, done.stderr) == (0, "")
    assert "known: limited.onnxtxt" in done.stdout
