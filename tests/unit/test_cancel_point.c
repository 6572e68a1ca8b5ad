/* Slow work that is called off stops, says so, and spoils no other. */
#include <setjmp.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "common/base/cancel_point.h"
#include "common/base/parallel.h"
#include "worker/render/bvh.h"

enum { ITEMS = 20000 };

static atomic_bool cancelled;

static int set_up(void **state) {
    (void)state;
    cancelled = false;
    cancel_flag_set(&cancelled);
    return 0;
}

static void count_if_cancelled(void *count, size_t index) {
    (void)index;
    *(atomic_size_t *)count += cancel_requested();
}

static void every_task_of_a_loop_sees_its_callers_flag(void **state) {
    (void)state;
    atomic_size_t count = 0;
    parallel_for(ITEMS, count_if_cancelled, &count);
    assert_int_equal(count, 0);
    cancelled = true;
    parallel_for(ITEMS, count_if_cancelled, &count);
    assert_int_equal(count, ITEMS);
}

static atomic_uint items_bounded;

static bool bound_item(const void *last_wanted, uint32_t item, Bounds *box) {
    if (items_bounded++ >= *(const uint32_t *)last_wanted)
        cancelled = true;
    *box = (Bounds){{(float)item, 0, 0}, {(float)item + 1, 1, 1}};
    return true;
}

static ErrorKind build_until(uint32_t last_wanted) {
    Section section = section_new(PAGE_FIRST_SHARED, UINT32_MAX);
    Bvh bvh;
    Error error = {0};
    cancelled = false;
    items_bounded = 0;
    if (bvh_build(&(BvhInput){ITEMS, 1, &last_wanted, .bound = bound_item}, &section, &bvh, &error))
        free(bvh.items.items);
    section_release(&section);
    return error.kind;
}

static void a_tree_is_given_up_half_way(void **state) {
    (void)state;
    assert_int_equal(build_until(100), ERROR_CANCELLED);
    /* So many items make three tasks, and the other two may each be in the midst of one. */
    assert_in_range(items_bounded, 101, 103);
    assert_int_equal(build_until(ITEMS), ERROR_NONE);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup(every_task_of_a_loop_sees_its_callers_flag, set_up),
        cmocka_unit_test_setup(a_tree_is_given_up_half_way, set_up),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
