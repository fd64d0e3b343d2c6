"""What becomes of a draft whose tab is gone before its form is answered."""

import json

import httpx
import pytest
from board import serving

pytestmark = pytest.mark.scripted


def test_a_sent_draft_is_forgotten_unless_it_was_refused_or_typed_on(shop):
    shop.tasks(a=[])
    shop.script("developer", a=[{"result": {"status": "blocked", "question": "Which?"}}])
    run = shop.run().run

    def drafts(**texts):
        return json.dumps({field: {"text": text, "page": "/", "label": "A"} for field, text in texts.items()})

    with serving(shop) as inbox, httpx.Client(trust_env=False) as client:
        client.post(inbox.replace("/?", "/drafts?"), data={"changes": drafts(a="pears", b="plums and more")})
        sent = {"run": run, "sent_drafts": drafts(a="pears", b="plums")}
        assert client.post(inbox.replace("/?", "/tell?"), data=sent).status_code == 400
        assert "pears" in client.get(inbox).text
        shop.says("pause", run)
        assert client.post(inbox.replace("/?", "/tell?"), data=sent | {"text": "Hello"}).status_code == 303
        page = client.get(inbox).text
        assert "pears" not in page and "plums and more" in page
