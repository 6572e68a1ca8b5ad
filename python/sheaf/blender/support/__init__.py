"""Whether Sheaf's own engine is known to give Cycles' picture of a file.

This is a list of what is known to match, and never of what is known to fail: whatever it does not name is a
finding. trusted.py has the list's rows, and inert.py the settings that have no bearing on the picture. The
shader nodes' rows are those of kernels/shader/nodes.h.
"""

from .report import Finding as Finding  # noqa: F401
from .survey import findings as findings  # noqa: F401
