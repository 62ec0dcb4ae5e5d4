"""Says where a CUDA program's time goes, at which line, and what each fix will win.

    report = streamlab.explain(profiler_or_path, what_if=["kernel:*gemm*=0.5"])
    torch.profiler.profile(..., on_trace_ready=streamlab.handler())

This module only runs the streamlab program, and reads the explanation.json that it writes.
"""

from streamlab._explain import Error, explain
from streamlab._handler import handler
from streamlab._report import Finding, PathRow, Report, Row

__all__ = ["Error", "Finding", "PathRow", "Report", "Row", "explain", "handler"]
