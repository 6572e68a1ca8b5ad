/* Includes table.h for a pass that cares about only some kinds of row: the others come to nothing. */
#ifndef NODE
#define NODE(...)
#endif
#ifndef END
#define END(...)
#endif
#ifndef FLAG
#define FLAG(...)
#endif
#ifndef INTEGER
#define INTEGER(...)
#endif
#ifndef CHOICE
#define CHOICE(...)
#endif
#ifndef NUMBER
#define NUMBER(...)
#endif
#ifndef NUMBERS
#define NUMBERS(...)
#endif
#ifndef TEXT
#define TEXT(...)
#endif
#ifndef INDEX
#define INDEX(...)
#endif
#ifndef INDICES
#define INDICES(...)
#endif
#ifndef VALUES
#define VALUES(...)
#endif
#ifndef ASSET
#define ASSET(...)
#endif
#ifndef LIST
#define LIST(...)
#endif

#include "common/scene/format/table.h"
