import os

from tools import generate_schemas


def test_the_json_schemas_are_those_of_the_proto():
    for path, text in generate_schemas.generate().items():
        if os.environ.get("BBC_UPDATE"):
            path.write_text(text)
        assert path.read_text() == text, "run tools/generate_schemas.py"
