/* Where the client keeps what it makes from a user's files. */
#pragma once

/* A path in TMPDIR, for mkdtemp or mkstemp. Free it. */
char *temporary_template(void);
