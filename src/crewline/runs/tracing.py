"""Sends a run's new spans to an OpenTelemetry collector, if one is set."""

import logging
import os
import sys
import threading
from importlib.metadata import version

from crewline.model.errors import missing_extra
from crewline.process.locks import try_lock
from crewline.reports.traces import Span, spans
from crewline.runs.project import Project

_ENDPOINTS = ("OTEL_EXPORTER_OTLP_ENDPOINT", "OTEL_EXPORTER_OTLP_TRACES_ENDPOINT")
_TIMEOUT_S = 3


def export_trace(project: Project, run: str) -> None:
    """Send the spans that are new. A failure is only a warning, and the next drive sends them again."""
    if not any(map(os.environ.get, _ENDPOINTS)) or os.environ.get("OTEL_SDK_DISABLED", "").lower() == "true":
        return
    try:
        _export_new(project, run)
    except ImportError:
        _warn(missing_extra("tracing", "otel"))
    except Exception as error:  # its text may contain the endpoint's credentials
        _warn(f"the trace was not sent ({type(error).__name__}). To try again: crewline resume {run}")


def _export_new(project: Project, run: str) -> None:
    mark = f"traced/{run}"
    if (lock := try_lock(project.journal.file(run, "traced.lock"), 2 * _TIMEOUT_S)) is None:
        raise TimeoutError
    try:
        sent = next((int(seq) for _, seq in project.journal.shared(mark, 1)), 0)
        if new := [span for span in spans(run, project.journal.read(run)) if span.seq > sent]:
            _send(new)
            project.journal.share(mark, str(new[-1].seq))
    finally:
        lock.release()


def _send(new: list[Span]) -> None:
    from opentelemetry.exporter.otlp.proto.http.trace_exporter import OTLPSpanExporter
    from opentelemetry.sdk.resources import Resource
    from opentelemetry.sdk.trace import ReadableSpan
    from opentelemetry.sdk.trace.export import SpanExportResult
    from opentelemetry.sdk.util.instrumentation import InstrumentationScope
    from opentelemetry.trace import SpanContext, Status, StatusCode, TraceFlags

    logging.getLogger("opentelemetry").addHandler(logging.NullHandler())  # one warning is enough
    resource = Resource.create({"service.name": os.environ.get("OTEL_SERVICE_NAME") or "crewline"})
    scope, sampled = InstrumentationScope("crewline", version("crewline")), TraceFlags(TraceFlags.SAMPLED)
    batch = [
        ReadableSpan(
            span.name,
            context=SpanContext(span.trace, span.id, False, sampled),
            parent=SpanContext(span.trace, span.parent, False, sampled) if span.parent else None,
            resource=resource,
            attributes=span.attributes,
            status=Status(StatusCode.ERROR if span.failed else StatusCode.UNSET),
            start_time=int(span.start * 1e9),
            end_time=int(span.end * 1e9),
            instrumentation_scope=scope,
        )
        for span in new
    ]
    exporter = OTLPSpanExporter(timeout=_TIMEOUT_S)
    results: list[SpanExportResult] = []
    # The exporter's own limit covers neither a name lookup nor a reply that trickles in.
    sender = threading.Thread(target=lambda: results.append(exporter.export(batch)), daemon=True)
    sender.start()
    sender.join(_TIMEOUT_S + 1)
    if results != [SpanExportResult.SUCCESS]:
        raise ConnectionError


def _warn(text: str) -> None:
    print(f"warning: {text}", file=sys.stderr)
