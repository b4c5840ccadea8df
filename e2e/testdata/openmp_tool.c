/* An OMPT tool that only says that it has been started. */
#include <stdio.h>

static int initialize(void) { return puts("tool started"); }
static void finalize(void) {}

void *ompt_start_tool(void) {
    static void *tool[3] = {initialize, finalize};
    return tool;
}
