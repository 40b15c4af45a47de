// The program sees none of the timers' signals, and keeps its own.
// RUN: %atomcc -O2 -fatomic-profile -pthread %s -o %t
// DEFINE: %{run} = env ATOMCC_PROFILE=%t.profile %t
// DEFINE: %{sampled} = grep -c '"failures":0,"ticks":[1-9]' %t.profile
// RUN: %{run} sleeps && %{sampled}
// RUN: %{run} profiles-itself | xargs -I{} grep -c '"count":{},' %t.profile && %{sampled}
// RUN: %{run} blocks-all && %{sampled}
// RUN: %{run} resets-all && %{sampled}
// RUN: %{run} handles-urgent && grep '"kept_signal":false' %t.profile
// RUN: %{run} waits-for-urgent

// In a sandbox, the runtime does not ask for the kernel's `perf` clock.
// RUN: %{run} sleeps sandboxed && %{sampled} && grep -c '"sampled_at_ticks":true' %t.profile
// RUN: %{run} resets-all sandboxed && %{sampled}

#include <assert.h>
#include <errno.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <time.h>
#include <unistd.h>

_Alignas(64) long updates;
_Alignas(64) volatile sig_atomic_t handled;

__attribute__((noinline)) static void update(void) { __atomic_fetch_add(&updates, 1, 0); }

static long milliseconds(void) {
  struct timespec now;
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
  return now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

// For 15 ticks of the slowest kernel's clock.
static void *work(void *sleeps) {
  for (long end = milliseconds() + 150; milliseconds() < end;) {
    errno = EDOM;
    for (int i = 0; i < 20000; i++)
      update();
    assert(*(volatile int *)&errno == EDOM);
    assert(!sleeps || (usleep(1) == 0 && poll(0, 0, 0) == 0));
  }
  return 0;
}

static void handle(int signal) { handled++, update(); }

static int pending_signal(void) {
  sigset_t all;
  sigfillset(&all);
  return sigtimedwait(&all, 0, &(struct timespec){0});
}

static void forbid_perf(void) {
  struct sock_filter rules[] = {BPF_STMT(BPF_LD | BPF_W | BPF_ABS, 0),
                                BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_perf_event_open, 0, 1),
                                BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_KILL_PROCESS),
                                BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW)};
  prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);
  assert(!prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &(struct sock_fprog){4, rules}));
}

int main(int argc, char **argv) {
  sigset_t set;
  if (argc > 2)
    forbid_perf();
  int next_file = dup(1);
  close(next_file);
  // The sampler is then in its last form when the program does as it likes.
  for (long end = milliseconds() + 30; milliseconds() < end;)
    update();
  assert(dup(1) == next_file);
  if (!strcmp(argv[1], "sleeps")) {
    work(&set);
  } else if (!strcmp(argv[1], "profiles-itself")) {
    signal(SIGPROF, handle);
    setitimer(ITIMER_PROF, &(struct itimerval){{0, 1000}, {0, 1000}}, 0);
    work(0);
    signal(SIGPROF, SIG_IGN);
    assert(handled);
    printf("%ld\n", updates);
  } else if (!strcmp(argv[1], "blocks-all")) {
    sigfillset(&set);
    pthread_sigmask(SIG_BLOCK, &set, 0);
    pthread_t thread;
    pthread_create(&thread, 0, work, 0);
    work(0);
    pthread_join(thread, 0);
    assert(pending_signal() == -1);
  } else if (!strcmp(argv[1], "resets-all")) {
    for (int number = 1; number < 32; number++)
      signal(number, SIG_DFL);
    work(0);
  } else if (!strcmp(argv[1], "handles-urgent")) {
    signal(SIGURG, handle);
    int before = handled;
    work(0);
    raise(SIGURG);
    assert(handled == before + 1);
  } else {
    sigemptyset(&set);
    sigaddset(&set, SIGURG);
    sigprocmask(SIG_BLOCK, &set, 0);
    pending_signal();
    work(0);
    assert(pending_signal() == -1);
    kill(getpid(), SIGURG);
    assert(pending_signal() == SIGURG);
  }
}
