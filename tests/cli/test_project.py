import json

import pytest


@pytest.fixture
def configure(tmp_path):
    def write_settings(settings, name="bbc.json"):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(json.dumps(settings, indent=2))

    return write_settings


@pytest.fixture
def check(bbc):
    """Gives each model's verdict, and the findings."""

    def run(*arguments, **options):
        report = json.loads(bbc("check", "--format=json", *arguments, **options).stdout)
        verdicts = {model["path"]: model["verdict"] for model in report["models"]}
        return verdicts, report["diagnostics"]

    return run


def names(diagnostics):
    return [each["name"] for each in diagnostics]


def test_each_model_gets_the_specs_that_match_in_order(check, write, configure):
    for name in ("a/limited", "a/deep/limited", "b/limited"):
        write(name)
    configure({"dims": {"S": "1..4"}}, "specs/short.json")
    configure({"models": {"**/*.onnxtxt": {"dims": {"S": 9}}, "a/*.onnxtxt": "specs/short.json"}})
    assert check(".")[0] == {
        "a/deep/limited.onnxtxt": "failed",
        "a/limited.onnxtxt": "ok",
        "b/limited.onnxtxt": "failed",
    }


def test_keys_of_a_target_add_up(check, write, configure):
    write("clean")
    configure({"models": {"*": {"target": {"max_rank": 1}}, "c*": {"target": {"ops": ["Abs"]}}}})
    assert sorted(names(check(".")[1])) == ["target-op", "target-rank"]


def test_flags_win_and_bindings_take_the_place_of_the_specs(bbc, write, configure):
    model = write("limited")
    configure({"models": {model: {"dims": {"S": 9}}}})
    configure({}, "empty.json")
    for command in ("check", "compile", "inspect"):
        assert bbc(command, model).returncode == 1
        assert bbc(command, model, "--dim", "S=4").returncode == 0
        assert bbc(command, model, "--bindings", "empty.json").returncode == 0


def test_the_nearest_file_counts_from_any_working_folder(check, write, configure, tmp_path):
    write("a/limited")
    write("b/limited")
    configure({"models": {"**": {"dims": {"S": 9}}}})
    configure({}, "b/bbc.json")
    verdicts, _ = check(".", "../b", cwd=tmp_path / "a")
    assert verdicts == {"limited.onnxtxt": "failed", "../b/limited.onnxtxt": "ok"}


@pytest.mark.parametrize("glob", ["old", "old/", "./old/**", "old\\*", "**/broken.*", "o?d/[ab]*"])
def test_what_is_excluded_is_checked_only_when_named(check, write, configure, glob):
    clean, broken = write("clean"), write("old/broken")
    configure({"exclude": [glob]})
    assert check(".") == ({clean: "ok"}, [])
    assert check(broken)[0] == {broken: "failed"}
    assert check(broken, clean, "--force-exclude") == ({clean: "ok"}, [])


def test_a_glob_that_matches_no_file_is_a_warning_whichever_models_are_named(
    check, write, configure
):
    clean = write("a/clean")
    write("b/limited")
    configure({"models": {"b/*": {}, "*.onnxtxt": {}}})
    verdicts, (warning,) = check(clean)
    assert verdicts == {clean: "ok"}
    assert (warning["name"], warning["place"]["line"]) == ("unused-glob", 4)
    assert "`**/*.onnxtxt` matches" in warning["help"]
    assert check(clean, "--level", "unused-glob=off")[1] == []


def test_a_misspelt_dim_is_an_error_at_its_line(check, write, configure):
    write("clean")
    configure({"models": {"*": {"dims": {"M": 1}}}})
    (error,) = check(".")[1]
    assert (error["name"], error["place"]["file"], error["place"]["line"]) == (
        "unknown-dim",
        "bbc.json",
        5,
    )


@pytest.mark.parametrize(
    ("settings", "name"),
    [
        ({"dims": {"N": 1}}, "unknown-key"),
        ({"models": {"*": {"dims": {"N": "a lot"}}, "clean*": {}}}, "invalid-spec"),
        ({"models": {"*": 3}}, "invalid-spec"),
        ({"models": {"*": "missing.json"}}, "cannot-read"),
    ],
)
def test_a_mistake_shows_once_and_fails_each_model(check, write, configure, settings, name):
    models = [write("clean"), write("limited")]
    configure(settings)
    verdicts, diagnostics = check(".")
    assert verdicts == dict.fromkeys(models, "failed")
    assert names(diagnostics) == [name]


def test_columns_count_characters(check, write, tmp_path):
    write("clean")
    text = '{"models": {"\u6a21\u578b*": {}, "*": {"dims": {"M": 1}}}}'
    (tmp_path / "bbc.json").write_text("\ufeff" + text, encoding="utf-8")
    error = check(".")[1][-1]
    assert error["place"]["column"] == text.index('"M"') + 1
    assert error["excerpt"].encode()[error["caret"] :].startswith(b'"M"')


def test_json_lists_the_signature_and_requirements(bbc, write):
    (model,) = json.loads(bbc("check", write("limited"), "--format=json").stdout)["models"]
    assert [port["shape"] for port in model["inputs"] + model["outputs"]] == [["S"], ["S"]]
    assert [each["condition"] for each in model["requirements"]] == ["S <= 4"]


def test_a_dash_reads_standard_input(bbc, write, tmp_path):
    bbc("compile", write("limited"), "-o", "binary.onnx")
    for arguments, status, words in [
        (["check", "-"], 0, "ok: <stdin>"),
        (["check", "-", "--dim", "S=9"], 1, "failed: <stdin>"),
        (["inspect", "-"], 0, "S <= 4"),
        (["compile", "-"], 2, "give one with -o"),
        (["compile", "-", "-o", "again.onnx"], 0, "<stdin> -> again.onnx"),
    ]:
        with (tmp_path / "binary.onnx").open("rb") as model:
            done = bbc(*arguments, stdin=model)
        assert done.returncode == status
        assert words in done.stdout + done.stderr
