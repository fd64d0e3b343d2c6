import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from harness import until
from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest

SECRET = "hunter2-very-secret-value"


@pytest.fixture
def receiver(shop):
    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body = self.rfile.read(int(self.headers["Content-Length"]))
            if not server.awake.is_set():
                server.awake.wait(60)
                return
            server.bodies.append(body)
            for resource in ExportTraceServiceRequest.FromString(body).resource_spans:
                server.spans += [span for scope in resource.scope_spans for span in scope.spans]
            self.send_response(200)
            self.send_header("Content-Length", "0")
            self.end_headers()

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.bodies, server.spans, server.awake = [], [], threading.Event()
        server.awake.set()
        shop.env["OTEL_EXPORTER_OTLP_ENDPOINT"] = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield server
        server.awake.set()
        server.shutdown()


def test_a_killed_and_resumed_run_is_one_trace_with_no_secret(shop, receiver):
    shop.env["SHOP_TOKEN"] = SECRET
    once = shop.stage / "once"
    shop.script("developer", {"*": [{"sh": f"test -e {once} || {{ touch {once}; sleep 60; }}; echo a > a"}]})
    steps = [
        {"id": "one", "agent": "developer", "prompt": "Zebra {{ input }}"},
        {"id": "ok", "approve": "Go?"},
    ]
    shop.commit({".ai/workflows/w.yaml": json.dumps({"steps": steps})})
    with shop.driving("run", "w", SECRET) as driver:
        until(once.exists)
        driver.kill()
    waiting = shop.resume()
    assert waiting.state == "waiting" and receiver.spans, waiting
    shop.crewline("approve", waiting.branch)
    assert shop.resume().state == "done"

    spans = receiver.spans
    ids = {span.span_id for span in spans}
    assert len({span.trace_id for span in spans}) == 1
    assert len(ids) == len(spans)
    assert [span.name for span in spans if span.parent_span_id not in ids] == ["invoke_workflow w"]
    call = [span for span in spans if span.name == "invoke_agent developer"][-1]
    assert {a.key: a.value.string_value for a in call.attributes}["gen_ai.agent.name"] == "developer"
    assert not any(word.encode() in body for body in receiver.bodies for word in (SECRET, "Zebra"))


@pytest.mark.end_to_end
def test_a_collector_that_hangs_costs_a_warning_and_gets_the_spans_later(shop, receiver):
    receiver.awake.clear()
    shop.commit({".ai/workflows/w.yaml": json.dumps({"steps": [{"id": "one", "run": "true"}]})})
    run = shop.run("w")
    assert run.code == 0 and "the trace was not sent" in run.log, run
    receiver.awake.set()
    shop.resume()
    shop.resume()
    assert [span.name for span in receiver.spans].count("invoke_workflow w") == 1
