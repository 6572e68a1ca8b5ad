/* A value is made once for all who hold it, goes with the last of them, and a failure is nobody else's. */
#include <setjmp.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <pthread.h>
#include <semaphore.h>

#include "common/base/cancel_point.h"
#include "common/base/memo.h"

static const Hash KEY = {{1}}, OTHER_KEY = {{2}};
static atomic_int made, cleared;
static sem_t begun, may_fail;

/* With a context it fails, once it is let. */
static bool make_number(void *value, void *context, Error *error) {
    *(int *)value = ++made;
    if (!context)
        return true;
    sem_post(&begun);
    sem_wait(&may_fail);
    return error_set(error, ERROR_FAILED, "it failed");
}

static void clear_number(void *value) {
    (void)value;
    cleared++;
}

static const MemoType NUMBER = {sizeof(int), make_number, clear_number};

static int set_up(void **state) {
    (void)state;
    made = cleared = 0;
    return sem_init(&begun, 0, 0) || sem_init(&may_fail, 0, 0);
}

static void a_value_lasts_while_it_is_held(void **state) {
    (void)state;
    Error error;
    const int *first = memo_get(&NUMBER, &KEY, NULL, &error), *again = memo_get(&NUMBER, &KEY, NULL, &error);
    assert_ptr_equal(first, again);
    assert_null(memo_find(&NUMBER, &OTHER_KEY));
    memo_release(first);
    assert_ptr_equal(memo_find(&NUMBER, &KEY), again);
    memo_release(again);
    assert_int_equal(cleared, 0);
    memo_release(again);
    assert_null(memo_find(&NUMBER, &KEY));
    assert_true(made == 1 && cleared == 1);
}

static void *fail_to_make(void *error) {
    return (void *)memo_get(&NUMBER, &KEY, error, error);
}

static void a_wait_can_be_cancelled_and_does_not_share_a_failure(void **state) {
    (void)state;
    Error error, makers_error;
    pthread_t maker;
    pthread_create(&maker, NULL, fail_to_make, &makers_error);
    sem_wait(&begun);
    assert_null(memo_find(&NUMBER, &KEY));
    atomic_bool cancelled = true;
    cancel_flag_set(&cancelled);
    assert_null(memo_get(&NUMBER, &KEY, NULL, &error));
    assert_int_equal(error.kind, ERROR_CANCELLED);
    cancel_flag_set(NULL);

    sem_post(&may_fail);
    const int *second = memo_get(&NUMBER, &KEY, NULL, &error);
    pthread_join(maker, NULL);
    assert_true(second && *second == 2 && makers_error.kind == ERROR_FAILED);
    memo_release(second);
    assert_int_equal(cleared, 2);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup(a_value_lasts_while_it_is_held, set_up),
        cmocka_unit_test_setup(a_wait_can_be_cancelled_and_does_not_share_a_failure, set_up),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
