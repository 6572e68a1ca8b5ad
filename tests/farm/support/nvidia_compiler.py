"""The OpenCL compiler of NVIDIA's driver as a command, which needs no GPU. It writes PTX.

    nvidia_compiler.py LIBRARY SOURCE OUTPUT OPTION...
"""

import ctypes
import sys
from pathlib import Path

library, source, output, *options = sys.argv[1:]
text, log, ptx = Path(source).read_bytes(), ctypes.c_char_p(), ctypes.c_char_p()
status = ctypes.CDLL(library).NvCliCompileProgram(
    ctypes.byref(ctypes.c_char_p(text)), 1, ctypes.byref(ctypes.c_size_t(len(text))),
    " ".join(options).encode(), ctypes.byref(log), ctypes.byref(ptx))
if status:
    sys.exit((log.value or b"").decode())
Path(output).write_bytes(ptx.value)
