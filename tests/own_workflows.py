"""Writes a workflow of the user's own into a shop."""

import json


def workflow(shop, *steps, name="w", **fields):
    """`fields` are the workflow's other keys, such as `autonomy`."""
    shop.write({f".ai/workflows/{name}.yaml": json.dumps({"steps": steps, **fields})})
