"""Says what this Blender can do on this machine.

    offer

Among whatever Blender prints, one line of standard output begins with "SHEAF_OFFER " and goes on as JSON:

    {"version": "5.2", "full_version": "5.2.3", "eevee": whether EEVEE can run here,
     "devices": [{"id": for serve.py, "name", "backend": "CPU" | "OPTIX" | "CUDA" | ...,
                  "pci": "0000:3b:00", which is domain, bus and device, or null}]}

The CPU is first, with the id "CPU". Each GPU is listed once, with the best backend that drives it. A Blender
that cannot draw aborts when it is asked to, so the line is first printed with "eevee" false, and again if
EEVEE has rendered: the last line counts, whatever the exit status.
"""
