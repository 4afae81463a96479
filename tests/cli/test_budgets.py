"""Small models whose full analysis would take minutes get an answer that claims less."""

HEADER = '<ir_version: 10, opset_import: ["" : 21]>\n'


def nested_loops(depth):
    body = "o0 = Concat<axis=0>(s0, x)"
    for level in range(1, depth + 1):
        inner = level - 1
        body = f"""r{level} = Loop(trips, "", s{level})
            <body = b (int64 i{inner}, bool c{inner}, s{inner}) => (e{inner}, o{inner})
            {{ e{inner} = Identity(c{inner}) {body} }}>
            o{level} = Concat<axis=0>(r{level}, x)"""
    return f"g (int64 trips, float[2] x, float[1] s{depth}) => (o{depth}) {{ {body} }}"


def test_nested_loops_are_cut_short(bbc, tmp_path):
    (tmp_path / "m.onnxtxt").write_text(HEADER + nested_loops(24))
    result = bbc("check", "m.onnxtxt", cwd=tmp_path)
    assert result.returncode == 0
    assert "analysis-cut-short" in result.stderr


def test_a_broadcast_of_many_open_dims_is_recorded_as_it_stands(bbc, tmp_path):
    inputs = ", ".join(f"float[n{i}] x{i}" for i in range(8))
    operands = ", ".join(f"x{i}" for i in range(8))
    (tmp_path / "m.onnxtxt").write_text(f"{HEADER}g ({inputs}) => (y) {{ y = Sum({operands}) }}")
    result = bbc("check", "m.onnxtxt", "--deny-warnings", cwd=tmp_path)
    assert result.returncode == 0
    assert result.stdout.count("requires:") == 7
