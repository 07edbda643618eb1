"""What a generated client is built from."""

from pathlib import Path

import jsonschema_rs
import pytest

PROBLEM = {"$ref": "#/components/schemas/Problem"}
MAIN_REPLIES = ["Problem", "Video", "Moment", "Moments", "Library", "NewKey", "Source", "Change", "NewWebhook", "Event"]


@pytest.fixture(scope="module")
def document(studio):
    return studio.get("/openapi.json").json()


def operations(document):
    return [(method, path, each) for path, methods in document["paths"].items() for method, each in methods.items()]


def with_examples(node):
    if isinstance(node, dict) and isinstance(node.get("examples"), list):
        yield node
    if isinstance(node, dict | list):
        for child in node.values() if isinstance(node, dict) else node:
            yield from with_examples(child)


def test_operation_ids_are_those_that_clients_were_generated_with(document):
    """Add a line for a new route. Changing or removing one breaks its callers."""
    lines = sorted(f"{each['operationId']} {method.upper()} {path}" for method, path, each in operations(document))
    assert lines == Path(__file__).with_name("operations.txt").read_text().splitlines()
    assert len({line.split()[0] for line in lines}) == len(lines)


def test_json_bodies_and_the_main_replies_have_examples(document):
    contents = [each.get("requestBody", {}).get("content", {}) for *_, each in operations(document)]
    bodies = [
        each["application/json"]["schema"]["$ref"].split("/")[-1] for each in contents if "application/json" in each
    ]
    schemas = document["components"]["schemas"]
    assert not [name for name in bodies + MAIN_REPLIES if not schemas[name].get("examples")]


def test_every_error_is_the_one_problem(document):
    for _, path, operation in operations(document):
        for status, reply in operation["responses"].items():
            assert status < "400" or reply["content"] == {"application/problem+json": {"schema": PROBLEM}}, path


def test_every_example_fits_its_schema(document):
    for schema in {repr(each): each for each in with_examples(document)}.values():
        whole = schema | {"components": document["components"]}
        validator = jsonschema_rs.Draft202012Validator(whole, validate_formats=True)
        for example in schema["examples"]:
            validator.validate(example)
            if "properties" in schema:
                assert example.keys() <= schema["properties"].keys()
