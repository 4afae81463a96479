"""`bbc inspect`, `bbc explain` and `bbc rules`."""

import json
from pathlib import Path

SLOTS = Path(__file__).resolve().parents[2] / "examples/slots"


def document(result):
    assert result.returncode == 0, result.stderr
    return json.loads(result.stdout)


def test_inspect_gives_the_signature_and_each_requirement_with_its_node(bbc, write):
    page = document(bbc("inspect", write("limited"), "--format", "json"))
    assert [(value["name"], value["shape"]) for value in page["outputs"]] == [("y", ["S"])]
    (requirement,) = page["requirements"]
    assert (requirement["condition"], requirement["place"]["node"]) == ("S <= 4", "add")
    assert page["values"] == {"exact": 6, "data_dependent": 0, "unknown": 0}


def test_inspect_measures_memory_at_the_top_of_a_range(bbc, write):
    page = document(bbc("inspect", write("clean"), "--dim", "N=1..10", "--format", "json"))
    peak = page["memory"]["peak"]
    assert (peak["sizes"], peak["bytes"]) == ({"N": 10}, 2 * 10 * 4 * 4)


def test_inspect_blames_each_unknown_on_its_first_cause(bbc, write):
    graph = """g (float[N] x) => (c, found) {
        [custom] a = local.Mystery(x)  b = Relu(a)  c = Neg(b)  found = NonZero(x) }"""
    page = document(bbc("inspect", write("model", graph), "--format", "json"))
    assert page["values"] == {"exact": 1, "data_dependent": 1, "unknown": 3}
    (cause,) = page["unknowns"]
    assert (cause["place"]["node"], cause["values"]) == ("custom", 3)
    assert "`local.Mystery` has no rule" in cause["reason"]


def test_inspect_lists_slots(bbc):
    page = document(
        bbc("inspect", "model.onnx", "--bindings", "f32.json", "--format", "json", cwd=SLOTS)
    )
    assert [(slot["name"], slot["nodes"]) for slot in page["slots"]] == [
        ("data", 1),
        ("compute", 1),
        ("codec", 1),
    ]


def test_inspect_shows_what_it_can_of_a_broken_model(bbc, write):
    result = bbc("inspect", write("broken"))
    assert result.returncode == 1
    assert "error[broadcast-mismatch]" in result.stderr
    assert "node `add`: an error leaves it unknown" in result.stdout


def test_explain_leads_back_to_inputs_and_weights(bbc, write):
    chain = document(bbc("explain", write("limited"), "y", "--format", "json"))["chain"]
    causes = {link["name"]: [chain[i]["name"] for i in link["causes"]] for link in chain}
    assert causes == {
        "y": ["x", "rows"],
        "rows": ["table", "zero", "length"],
        "length": ["x"],
        "x": [],
        "table": [],
        "zero": [],
    }
    assert "requires `S <= 4`" in chain[0]["reasons"]
    assert chain[-2]["reasons"] == ["a weight that holds [0]"]


def test_explain_stays_short_in_a_deep_model(bbc, write):
    chain = " ".join(f"v{i + 1} = Relu(v{i})" for i in range(500))
    said = bbc("explain", write("model", f"g (float[N] v0) => (v500) {{{chain}}}"), "v500").stdout
    assert "as `v0`, 499 nodes earlier" in said
    assert len(said.splitlines()) < 10


def test_explain_looks_into_a_function(bbc, write):
    graph = """g (float[N] x) => (y) { y = local.Twice(x) }
        <domain: "local", opset_import: ["" : 21]>
        Twice (a) => (y) { y = Concat<axis = 0>(a, a) }"""
    said = bbc("explain", write("model", graph), "y", "--function", "Twice").stdout
    assert said.startswith("y: f32[2*N]\n│  y = Concat(a: f32[N], a: f32[N])\n")
    assert "x: f32[N]  (an input of the model)" in said


def test_rules_lists_all_and_explains_one(bbc):
    rules = document(bbc("rules", "--format", "json"))["rules"]
    listed = [line.split()[:2] for line in bbc("rules").stdout.splitlines()]
    assert listed == [[rule["name"], rule["level"]] for rule in rules]
    explained = " ".join(bbc("rules", rules[0]["name"]).stdout.split())
    assert rules[0]["explanation"] in explained


def test_inspect_blames_the_argument_and_not_the_parameter(bbc, write):
    graph = """g (float[N] x) => (y) { [custom] u = local.Mystery(x)  y = local.F(u) }
        <domain: "local", opset_import: ["": 18]> F (a) => (b) { b = Neg(a) }"""
    page = document(bbc("inspect", write("model", graph), "--format", "json"))
    assert [(cause["place"]["node"], cause["values"]) for cause in page["unknowns"]] == [
        ("custom", 4)
    ]


def test_inspect_measures_a_longest_sequence_with_an_empty_cache(bbc, write):
    graph = """g (float[P] past, float[S] new, float[4] table) => (y) <int64[1] zero = {0}> {
        all = Concat<axis=0>(past, new)  n = Shape(all)  rows = Slice(table, zero, n)
        y = Add(all, rows) }"""
    page = document(bbc("inspect", write("model", graph), "--dim", "S=4", "--format", "json"))
    assert page["memory"]["peak"]["sizes"] == {"P": 0}


def test_a_constant_list_counts_as_a_weight(bbc, write):
    graph = "g () => (y) { y = Constant<value_floats = [1.0, 2.0, 3.0]>() }"
    assert "12 bytes" in bbc("inspect", write("model", graph)).stdout


def test_explain_leads_to_the_node_whose_data_decides(bbc, write):
    graph = "g (float[N] x) => (y) { a = NonZero(x)  s = Shape(a)  y = ConstantOfShape(s) }"
    assert "a = NonZero(x" in bbc("explain", write("model", graph), "y").stdout


def test_explain_does_not_take_unknowns_for_the_same(bbc, write):
    graph = "g (float[N] x) => (y) { a = local.A(x)  b = local.B(a)  y = local.C(b) }"
    assert "b = local.B(a" in bbc("explain", write("model", graph), "y").stdout


def test_init_refuses_a_dim_that_the_model_lacks(bbc, write):
    result = bbc("init", write("clean"), "--dim", "Q=3")
    assert (result.returncode, result.stdout) == (1, "")
