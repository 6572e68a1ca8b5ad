"""Renders one project for a worker, with the scene loaded between requests.

    serve SOCKET_FD

A message, in either direction, is one line of JSON and then the bytes of the files that it lists under
"files", as [{"name": ..., "size": ...}], one after another. The worker sends a request and reads messages
until one of type "done" or "error". The command ends when the socket closes. The first request is "open":

    {"type": "open",
     "folder": the project's files, which are only read, "project": the Project node's description,
     "scratch": an empty folder that may be written,
     "engine": "cycles" | "eevee", "scripts": bool,
     "device": an "id" of offer.py's, "threads": how many to use on the CPU, or 0 for all,
     "settings": every setting by its option's name, as in an image's header,
     "aovs": the film's AOVs by name, in the order of common/job/film_channels.h,
     "files": "environment", where the settings name a map}

Only the options that the project lists as given override the file. Other settings take a new process.

    {"type": "render", "frame": number, "view": VIEW, "rows": [top, bottom] | null}
    {"type": "composite", "frame": number, "view": VIEW, "files": each band's "layers.exr", in any order}

VIEW is {"kind", "name", "eye": [x, y, z], "target": [x, y, z], "fov"}, as in common/job/settings.h. Without
"rows" the whole frame is rendered and finished. With them it is a band, of the pixels from row `top` of the
full frame to before row `bottom`, both on the grid of blocks. "composite" finishes a frame from its bands,
which may overlap. The answers are:

    {"type": "progress", "fraction": 0 to 1, "activity": Blender's words}
    {"type": "error", "kind": "job" | "memory" | "device", "message": Blender's words}
    {"type": "done", "warnings": [text], "camera": [the 18 numbers of a CameraRecord], "files": ...}

Progress comes whenever Blender reports any. An error of kind "job" would happen on any worker. After any
error the command ends. The "done" of "open" has no camera and no files. Otherwise the files are:

    film           The blocks of the band, or of the whole frame, exactly as common/job/film_layout.h lays
                   out a result, with the AOVs of "aovs". It is always there, and first.
    layers.exr     Of a whole frame: all its layers and passes, if there is more than the film, in one part
                   that is as large as the job's region. Of a band: what "composite" needs, if the frame
                   needs finishing. Only this command reads that one.
    outputs/NAME   What the File Output nodes wrote. NAME is relative, and has no "." or ".." in its path.
"""
