"""A node that fails in a branch is an error only if ONNX Runtime then refuses to load the model."""

import json
import os
import subprocess
from pathlib import Path

import onnx.parser
import onnxruntime
import pytest

BBC = Path(os.environ.get("BBC", Path(__file__).parents[2] / "build/bin/bbc"))
INPUTS = (
    "bool c, float[2,3] a, float[4,5] b, float[3] v, float[1,1,4,4] image, float[1,1,2,2] w, "
    "int64[1] i, uint8[2,3] q, float[N] n"
)
REFUSED = [
    "Add(a, b)",
    "Sum(a, v, b)",
    "Where(c, a, b)",
    "ArgMax<axis=2>(a)",
    "ArgMin<axis=-3>(a)",
    "AveragePool<kernel_shape=[2]>(image)",
    "MaxPool<kernel_shape=[2,2], strides=[1]>(image)",
    "Conv<strides=[1]>(image, w)",
    "Concat<axis=0>(a, b)",
    "Concat<axis=0>(a, v)",
    "Concat<axis=2>(a, a)",
    "Gather<axis=2>(a, i)",
    "Gemm(a, v)",
    "MatMul(a, b)",
    "MatMulInteger(q, q)",
    "LogSoftmax<axis=2>(a)",
    "Softmax<axis=2>(a)",
    "ReduceMean<axes=[2]>(a)",
    "Split<axis=2>(a)",
    "TopK<axis=2>(a, one)",
    "Transpose<perm=[0,2]>(a)",
]
CASES = [(node, opset, True) for node in REFUSED for opset in (11, 17)] + [
    ("ReduceMax<axes=[2]>(a)", 11, False),
    ("ReduceMax<axes=[2]>(a)", 13, True),
    ("ReduceMin<axes=[2]>(a)", 13, True),
    ("ReduceSum<axes=[2]>(a)", 11, True),
    ("Squeeze<axes=[1]>(a)", 11, True),
    ("Squeeze(a, one)", 17, True),
    ("PRelu(a, b)", 17, False),
    ("Add(n, longer)", 17, False),
    ("Squeeze<axes=[0]>(sloped)", 11, False),
    ("GatherElements<axis=2>(a, i)", 17, False),
]


@pytest.mark.parametrize(("node", "opset", "refused"), CASES)
def test_an_error_in_a_branch_is_a_refusal_to_load(node, opset, refused, tmp_path):
    results = "p, unused" if node.startswith("TopK") else "p"
    model = onnx.parser.parse_model(f"""<ir_version: 8, opset_import: ["": {opset}]>
      g ({INPUTS}) => (float[] y) <int64[1] one = {{1}}> {{
        longer = Concat<axis=0>(n, v)  sloped = PRelu(n, v)
        y = If(c) <then_branch = t () => (float[] r) {{ {results} = {node} r = Cast<to=1>(p) }},
                   else_branch = e () => (float[] s) {{ s = Identity(a) }}> }}""")
    path = tmp_path / "model.onnx"
    onnx.save(model, path)
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads, options.log_severity_level = 1, 4
    if refused:
        with pytest.raises(Exception, match="Inference"):
            onnxruntime.InferenceSession(path, options)
    else:
        onnxruntime.InferenceSession(path, options)
    done = subprocess.run([BBC, "check", path, "--format=json"], capture_output=True, check=False)
    assert done.returncode == refused, json.loads(done.stdout)["diagnostics"]
