/* Counts known numbers of apples and pears in known functions, as software-defined events of PAPI. */
#include <pthread.h>
#include <sde_lib.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>

#define APART __attribute__((noinline))
#define UNSEEN __attribute__((no_instrument_function))

static __thread volatile long long apples, pears;

UNSEEN static long long read_apples(void *unused) { return (void)unused, apples; }
UNSEEN static long long read_pears(void *unused) { return (void)unused, pears; }

APART void inner(void) {
  apples += 5;
  pears += 1;
}

APART void outer(void) {
  apples += 100;
  inner();
  inner();
  apples += 200;
}

APART void tiny(void) { apples++; }

APART void hot(void) {
  for (int i = 0; i < 300000; i++) tiny();
}

APART void *on_thread(void *unused) {
  apples += 7;
  inner();
  return unused;
}

APART void in_team(void) {
#pragma omp parallel
  pears += 30;
}

APART void last_words(const char *ending) {
  apples += 40;
  inner();
  if (!strcmp(ending, "killed")) raise(SIGKILL);
}

UNSEEN int main(int argc, char **argv) {
  papi_handle_t library = papi_sde_init("Fruit");
  papi_sde_register_counter_cb(library, "apples", PAPI_SDE_RO | PAPI_SDE_DELTA, PAPI_SDE_long_long, read_apples, NULL);
  papi_sde_register_counter_cb(library, "pears", PAPI_SDE_RO | PAPI_SDE_DELTA, PAPI_SDE_long_long, read_pears, NULL);
  pthread_t thread;
  apples += 1000;
  outer();
  hot();
  pthread_create(&thread, NULL, on_thread, NULL);
  pthread_join(thread, NULL);
  in_team();
  in_team();
  last_words(argc > 1 ? argv[1] : "");
  apples += 2000;
  return 0;
}
