/* Running a command of python/sheaf/blender inside Blender. python_package.h lays the package out. */
#pragma once

#include "common/base/memory.h"

/* The script that runs a command, from the folder that holds the package. */
#define BLENDER_MAIN_SCRIPT "sheaf/blender/main.py"

/* What follows the program in a command line, up to the command's name. One line serves Blender and a Python
 * that has bpy. To Blender, -b is "no window" and -P "run this script". To Python they are harmless switches
 * before the script, which ignores all up to the "--". */
#define BLENDER_ARGUMENTS(script) \
    "-b", "-P", (script), "--factory-startup", "--disable-autoexec", "-noaudio", "--"

/* SHEAF_BLENDER, or else "blender". */
const char *blender_local_program(void);
