/* For `cores`: at each tick of processor time, the thread that used it notes whether it holds Python's lock. */
#include <signal.h>
#include <sys/time.h>

int PyGILState_Check(void);

typedef struct {
    long all, locked;
} Ticks;

/* With this model, a thread's first use of the variable allocates nothing, which a signal handler must not do. */
static _Thread_local volatile Ticks ticks __attribute__((tls_model("initial-exec")));

static void tick(int signal) {
    ticks.all += 1;
    ticks.locked += PyGILState_Check();
}

static void set_timer(long microseconds) {
    const struct timeval interval = {.tv_usec = microseconds};
    setitimer(ITIMER_PROF, &(struct itimerval){.it_interval = interval, .it_value = interval}, 0);
}

void start_ticking(void) {
    sigaction(SIGPROF, &(struct sigaction){.sa_handler = tick, .sa_flags = SA_RESTART}, 0);
    set_timer(1000);
}

void stop_ticking(void) { set_timer(0); }

/* Of the calling thread, so far. */
long all_ticks(void) { return ticks.all; }
long locked_ticks(void) { return ticks.locked; }
