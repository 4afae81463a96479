import json
import random
import re

import onnx
import pytest

DECODER = """g (float[B, P] past, float[B, S] x, float[B, T] mask, float[16] table) => (y, found)
    <int64[1] zero = {0}> {
    all = Concat<axis = 1>(past, x)
    length = Shape<start = 1>(mask)
    rows = Slice(table, zero, length)
    y = Sum(all, mask, rows)
    [find] found = NonZero(y)
}"""
SERVED = ["--dim=B=1..8", "--dim=S=1..8", "--dim=P=0..15", "--dim=T=P+S", "--dim=T=1..16"]
WINDOWS = "g (float[N] x) => (y) <int64[2] s = {-1, 8}> { y = Reshape(x, s) }"


def test_an_artifact_keeps_its_bounds(bbc, write, tmp_path):
    flags = [*SERVED, "--dim=nonzero=0..20"]
    assert bbc("compile", write("m", DECODER), *flags, "-o", "a.onnx").returncode == 0
    metadata = {each.key: each.value for each in onnx.load(tmp_path / "a.onnx").metadata_props}
    assert metadata["bbc.bounds"].splitlines() == [
        "1 <= B <= 8",
        "P <= 15",
        "1 <= S <= 8",
        "T == P + S",
        "1 <= P + S <= 16",
    ]
    shown = bbc("inspect", "a.onnx").stdout
    assert "axis 1 of `mask`, bound to P + S in 1..16" in shown
    assert re.search(r"nonzero .*`find`.*at most B\*\(P \+ S\), bound to 0\.\.20", shown)
    report = json.loads(bbc("inspect", "a.onnx", "--format=json").stdout)
    assert report["dims"][3]["formula"] == "P + S"
    assert report["data_dims"][0]["range"] == {"min": 0, "max": 20, "step": 1}
    assert report["memory"]["peak"]["sizes"] == {"B": 8, "P": 15, "S": 1, "T": 16}

    def feed(past, new):
        shapes = {"past": [1, past], "x": [1, new], "mask": [1, past + new], "table": [16]}
        return bbc("check", "a.onnx", *(f"--feed={name}={s}" for name, s in shapes.items()))

    assert feed(3, 8).returncode == 0
    assert "[feed-mismatch]: `S` is 9 in `x`, but it is bound to 1..8" in feed(3, 9).stderr


def test_a_simplified_artifact_keeps_a_relation(bbc, write):
    done = bbc("compile", write("m", DECODER), *SERVED, "--simplify", "-o", "a.onnx")
    assert done.returncode == 0, done.stderr
    assert bbc("check", "a.onnx").returncode == 0
    assert bbc("check", "a.onnx", "--dim=T=P+S+1").returncode == 1


def test_explain_takes_the_name_of_a_dim(bbc, write):
    shown = bbc("explain", write("m", DECODER), "nonzero", "--dim=nonzero=0..20").stdout
    assert "NonZero(" in shown
    assert "`nonzero` is bound to 0..20" in shown
    assert "did you mean `nonzero`?" in bbc("explain", "m.onnxtxt", "nonzeros").stderr


@pytest.mark.parametrize(
    ("graph", "flags", "shapes", "note"),
    [
        (WINDOWS, ["--dim=N=8..64:8"], ["x:8", "x:32", "x:64"], ""),
        (WINDOWS, ["--dim=N=16"], ["x:16"] * 3, ""),
        (WINDOWS, [], ["x:8"] * 3, "`N` has no range"),
        (
            DECODER,
            SERVED,
            ["past:1x0,x:1x1,mask:1x1", "past:4x7,x:4x1,mask:4x8", "past:8x15,x:8x1,mask:8x16"],
            "",
        ),
        (
            'g (float[N] "a:0; b") => (y) { y = Neg("a:0; b") }',
            ["--dim=N=2"],
            ["'a:0; b:2'"] * 3,
            "",
        ),
    ],
)
def test_trtexec_shapes_meet_the_requirements(bbc, write, graph, flags, shapes, note):
    done = bbc("inspect", write("m", graph), "--format=trtexec", *flags)
    assert done.stdout == "--minShapes={} --optShapes={} --maxShapes={}\n".format(*shapes)
    assert note in done.stderr if note else not done.stderr


def test_trtexec_gets_nothing_from_a_failing_range(bbc, write):
    done = bbc("inspect", write("m", WINDOWS), "--format=trtexec", "--dim=N=1..64")
    assert (done.returncode, done.stdout) == (1, "")


def test_diff_goes_by_the_bounds(bbc, write):
    for name, sizes in {"wide": "8..128:8", "coarse": "16..128:16"}.items():
        bbc("compile", write("m", WINDOWS), f"--dim=N={sizes}", "-o", f"{name}.onnx")
    assert bbc("diff", "coarse.onnx", "wide.onnx").returncode == 0
    done = bbc("diff", "wide.onnx", "coarse.onnx")
    assert done.returncode == 1
    assert "now bound to `N % 16 == 0`" in done.stdout
    stricter = write(
        "stricter",
        """g (float[N] x) => (y) <int64[2] s = {-1, 8}, int64[2] t = {-1, 16}> {
        wide = Reshape(x, t) y = Reshape(wide, s) }""",
    )
    assert bbc("diff", "coarse.onnx", stricter).returncode == 0
    assert bbc("diff", "wide.onnx", stricter).returncode == 1


@pytest.mark.parametrize("seed", range(30))
def test_every_size_that_help_offers_works(bbc, write, seed):
    draw = random.Random(seed)
    width, stride, least = draw.randint(2, 6), draw.randint(1, 3), draw.randint(1, 40)
    most = draw.randint(120, 300)
    graph = f"""g (float[N] x, float[{most}] table) => (a, b, c) <int64[1] zero = {{0}},
        int64[1] k = {{{least}}}, int64[1] stride = {{{stride}}}, int64[2] s = {{-1, {width}}}> {{
        n = Shape(x)
        some = Slice(x, zero, n, zero, stride)
        a = Reshape(some, s)
        b, i = TopK(x, k)
        rows = Slice(table, zero, n)
        c = Add(x, rows)
    }}"""

    def works(size):
        return least <= size <= most and -(-size // stride) % width == 0

    low, step = draw.randint(1, 320), draw.choice([1, 1, 2, 8])
    asked = range(low, low + draw.choice([0, 30, 400]) + 1, step)
    done = bbc("check", write("m", graph), f"--dim=N={low}..{asked.stop - 1}:{step}")
    assert (done.returncode == 0) == all(map(works, asked))
    helps = re.findall(r"= help: (.*)", done.stderr)
    assert bool(helps) == bool(done.returncode)
    for line in helps:
        if found := re.search(r"to (\d+)\.\.(\d+)(?::(\d+))?", line):
            offered = range(int(found[1]), int(found[2]) + 1, int(found[3] or 1))
        else:
            offered = list(map(int, re.findall(r"\d+", line)))
        assert line.startswith("bind `N` to")
        assert offered
        assert all(map(works, offered)), line
