/* Constructs whose results a wrapper could change. Prints one line for each. */
#include <omp.h>
#include <stdio.h>

#define KEEP __attribute__((noinline))

KEEP long loops(void) {
    static long cells[100];
#pragma omp parallel for schedule(dynamic, 3)
    for (int i = 0; i < 100; i++) cells[i] += i;
#pragma omp parallel for schedule(monotonic : dynamic)
    for (int i = 0; i < 100; i += 2) cells[i] += i;
#pragma omp parallel for schedule(guided, 2)
    for (int i = 99; i >= 0; i--) cells[i] += i;
#pragma omp parallel for schedule(runtime)
    for (int i = 10; i < 100; i += 5) cells[i] += i;
    long sum = 0;
    for (int i = 0; i < 100; i++) sum += cells[i];
    return sum;
}

KEEP long sections(void) {
    long a = 0, b = 0;
#pragma omp parallel sections
    {
#pragma omp section
        a = 1;
#pragma omp section
        b = 20;
    }
    return a + b;
}

KEEP long in_order(void) {
    long digits = 0;
#pragma omp parallel
    {
#pragma omp for ordered schedule(dynamic)
        for (int i = 1; i <= 9; i++) {
#pragma omp ordered
            digits = digits * 10 + i;
        }
        long shared_value;
#pragma omp single copyprivate(shared_value)
        shared_value = 1000000000;
#pragma omp critical(outer)
#pragma omp critical(inner)
        digits += shared_value;
    }
    return digits;
}

KEEP long locks(void) {
    omp_lock_t lock;
    omp_nest_lock_t nest;
    omp_init_lock(&lock);
    omp_init_nest_lock(&nest);
    omp_set_lock(&lock);
    omp_set_nest_lock(&nest);
    long result = omp_test_nest_lock(&nest);
#pragma omp parallel
    if (omp_get_thread_num() == 1) result += 10 * !omp_test_lock(&lock);
    omp_unset_nest_lock(&nest);
    omp_unset_nest_lock(&nest);
    omp_unset_lock(&lock);
    omp_destroy_nest_lock(&nest);
    omp_destroy_lock(&lock);
    return result;
}

KEEP long task_reductions(void) {
    long sum = 0, looped = 0;
#pragma omp parallel reduction(task, + : sum)
#pragma omp single
    {
        for (int i = 1; i <= 10; i++) {
#pragma omp task in_reduction(+ : sum)
            sum += i;
        }
#pragma omp taskloop reduction(+ : looped) num_tasks(5)
        for (int i = 0; i < 100; i++) looped += 100 * i;
    }
    return sum + looped;
}

KEEP long dependent_tasks(void) {
    long x = 1;
    omp_event_handle_t event;
#pragma omp parallel
#pragma omp single
    {
#pragma omp task detach(event) depend(out : x)
        x += 2;
#pragma omp task depend(inout : x) untied
        {
#pragma omp taskyield
            x *= 10;
        }
        omp_fulfill_event(event);
#pragma omp taskwait
#pragma omp task if (0)
        x++;
    }
    return x;
}

KEEP long scan(void) {
    long sum = 0, sums[100];
#pragma omp parallel for reduction(inscan, + : sum)
    for (int i = 0; i < 100; i++) {
        sum += i;
#pragma omp scan inclusive(sum)
        sums[i] = sum;
    }
    return sums[50];
}

KEEP long teams(void) {
    long sum = 0;
#pragma omp target teams distribute parallel for reduction(+ : sum) map(tofrom : sum) num_teams(2)
    for (int i = 0; i < 1000; i++) sum++;
    return sum;
}

KEEP long scope(void) {
    long sum = 0;
#pragma omp parallel
#ifdef __clang__
#pragma omp atomic
#else
#pragma omp scope reduction(+ : sum)
#endif
    sum++;
    return sum;
}

int main(void) {
    printf("loops %ld\n", loops());
    printf("sections %ld\n", sections());
    printf("in_order %ld\n", in_order());
    printf("locks %ld\n", locks());
    printf("task_reductions %ld\n", task_reductions());
    printf("dependent_tasks %ld\n", dependent_tasks());
    printf("scan %ld\n", scan());
    printf("teams %ld\n", teams());
    printf("scope %ld\n", scope());
    return 0;
}
