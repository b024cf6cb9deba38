/* For `cores`: at each tick of processor time, the thread that used it notes whether it holds Python's lock. */
#include <signal.h>
#include <stdatomic.h>
#include <sys/time.h>

int PyGILState_Check(void);

static atomic_long all_ticks;
/* With this model, a thread's first use of the variable allocates nothing, which a signal handler must not do. */
static _Thread_local volatile long locked_ticks __attribute__((tls_model("initial-exec")));

static void tick(int signal) {
    all_ticks += 1;
    locked_ticks += PyGILState_Check();
}

static void set_timer(long microseconds) {
    const struct timeval interval = {.tv_usec = microseconds};
    setitimer(ITIMER_PROF, &(struct itimerval){.it_interval = interval, .it_value = interval}, 0);
}

void start_ticking(void) {
    all_ticks = 0;
    sigaction(SIGPROF, &(struct sigaction){.sa_handler = tick, .sa_flags = SA_RESTART}, 0);
    set_timer(1000);
}

/* Returns the ticks of all threads since the start. */
long stop_ticking(void) {
    set_timer(0);
    return all_ticks;
}

long own_locked_ticks(void) { return locked_ticks; }
