/* Ends a build from within one of Embree's callbacks, on any of its threads: rtcBuildBVH then returns NULL.
 * Embree's builder ignores what its progress callback returns, but it catches C++ exceptions. The callback
 * must hold nothing that needs freeing. */
#pragma once

__attribute__((noreturn)) void bvh_abort(void);
