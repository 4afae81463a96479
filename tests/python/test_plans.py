import dataclasses
import json
import xml.etree.ElementTree as ET

import pytest

import bbc

DIMS = {"batch": "1..8", "sequence": "1..512"}
FLAGS = [f"--dim={name}={sizes}" for name, sizes in DIMS.items()]


def assert_holds_all_of(found, written):
    if isinstance(written, dict):
        for key, each in written.items():
            is_object = dataclasses.is_dataclass(found)
            assert_holds_all_of(getattr(found, key) if is_object else found[key], each)
    elif isinstance(written, list):
        for own, each in zip(found, written, strict=True):
            assert_holds_all_of(own, each)
    else:
        assert found == written


@pytest.mark.parametrize("selects", [False, True])
def test_an_inspection_holds_all_of_the_commands_json(encoder, write, command, selects):
    text = "g (float[batch, sequence] x) => (y) { y = NonZero(x) }"
    model = write("m.onnxtxt", text) if selects else encoder
    report = bbc.check(model, dims=DIMS)
    inspection = report.inspect(values=True, cost=True)
    assert f"{inspection}\n" == command("inspect", model, *FLAGS, "--values", "--cost")
    page = json.loads(command("inspect", model, *FLAGS, "--values", "--format=json"))
    for key in page.keys() - {"requirements", "assumptions"}:
        owner = inspection if hasattr(inspection, key) else report
        assert_holds_all_of(getattr(owner, key), page[key])


def test_a_plan_for_the_ranges(encoder):
    report = bbc.check(encoder, dims=DIMS)
    plan = report.plan_arena(64)
    assert (plan.arena.covers_ranges, plan.arena.alignment) == (True, 64)
    words, hidden = plan.placement("words"), plan.placement("hidden")
    assert words.bytes == hidden.bytes == 8 * 512 * 64 * 4 <= abs(words.offset - hidden.offset)
    homes = [plan.placement(name).home for name in ("words", "zero", "length")]
    assert homes == ["arena", "weight", "size-tensor"]
    assert ET.fromstring(plan.svg()).tag.endswith("svg")
    assert "for every size in the ranges" in str(plan)


def test_without_a_plan_each_question_raises(encoder):
    report = bbc.check(encoder)
    for plan in (report.plan_arena(), report.at_sizes(batch=1, sequence=1).plan_arena(3)):
        assert not plan.ok
        with pytest.raises(bbc.Error, match="cannot-plan"):
            plan.placement("words")
    with pytest.raises(ValueError, match="power of two"):
        report.plan_arena(-1)


def test_values_and_cost_at_given_sizes(encoder):
    report = bbc.check(encoder)
    sized = report.at_sizes(batch=2, sequence=7)
    assert sized.value("length") == bbc.SizedValue(shape=[1], bytes=8, contents=[7])
    assert (report.cost().macs, report.cost().macs_formula) == (None, "128*batch")
    assert sized.cost().macs == 256


def test_nodes_come_in_order_with_their_operands(write):
    text = """g (float[N] x, float top) => (y) {
        [leak] y = LeakyRelu<alpha = 0.5>(c)  c = Clip(x, , top)
    }"""
    clip, leak = bbc.check(write("m.onnxtxt", text)).nodes
    assert (clip.op, clip.inputs, clip.outputs) == ("Clip", ["x", None, "top"], ["c"])
    assert (leak.name, leak.attributes, leak.computes) == ("leak", {"alpha": [0.5]}, True)


def test_elements_belong_to_their_own_input(write):
    text = """g (int64[N] ids, int64[N] other) => (y, z) <float[3] table = {1, 2, 3}> {
        y = Gather(table, ids)  z = Neg(other)
    }"""
    report = bbc.check(write("m.onnxtxt", text))
    ranges = {v.name: (v.elements.min, v.elements.max) for v in report.values if v.elements}
    assert ranges == {"ids": (-3, 2)}
