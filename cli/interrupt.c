#include "cli/interrupt.h"

#include <errno.h>
#include <math.h>
#include <signal.h>
#include <stdatomic.h>
#include <stddef.h>
#include <sys/time.h>

#include "common/base/clock.h"

/* Tools such as timeout(1) signal a process and then its group: that is one interruption, not two. */
#define SAME_SIGNAL_SECONDS 0.25

static SheafCancel *flag;
static atomic_bool interrupted, timed_out;
static atomic_int caught;
static _Atomic double caught_at;
static void (*_Atomic forward)(void *);
static void *_Atomic forward_target;

static void interrupt_now(void) {
    interrupted = true;
    sheaf_cancel_request(flag);
    void (*stop)(void *) = forward;
    if (stop)
        stop(forward_target);
}

static void take_signal(int number) {
    int saved = errno;
    if (number == SIGALRM) {
        timed_out = true;
    } else if (!caught) {
        caught_at = clock_seconds();
        caught = number;
    } else if (clock_seconds() - caught_at > SAME_SIGNAL_SECONDS) {
        signal(number, SIG_DFL);
        raise(number);
    }
    interrupt_now();
    errno = saved;
}

static void catch_signal(int number) {
    sigaction(number, &(struct sigaction){.sa_handler = take_signal, .sa_flags = SA_RESTART}, NULL);
}

void interrupt_catch_signals(void) {
    flag = sheaf_cancel_new();
    catch_signal(SIGINT);
    catch_signal(SIGTERM);
}

void interrupt_forward(void (*stop)(void *), void *target) {
    if (stop)
        forward_target = target;
    forward = stop;
    if (stop && interrupted)
        stop(target);
}

void interrupt_after(double seconds) {
    catch_signal(SIGALRM);
    struct timeval span = {(time_t)seconds, (suseconds_t)(fmod(seconds, 1) * 1e6) | 1};
    setitimer(ITIMER_REAL, &(struct itimerval){.it_value = span}, NULL);
}

const SheafCancel *interrupt_flag(void) {
    return flag;
}

bool interrupt_check(Error *error) {
    return !interrupted || (timed_out && !caught ? error_set(error, ERROR_TIMEOUT, "timed out")
                                                 : error_set(error, ERROR_CANCELLED, "interrupted"));
}

bool interrupt_sleep(double seconds, Error *error) {
    sheaf_cancel_sleep(flag, seconds, error);
    return interrupt_check(error);
}

int interrupt_signal(void) {
    return caught;
}
