/* Built twice, so that two libraries have different functions at one address. */
static volatile int sink;

__attribute__((noinline)) void NAME(void) { sink++; }

void plug_in(void) { NAME(); }
