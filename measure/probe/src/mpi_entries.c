/* Exports every MPI function as MPI_X and as PMPI_X, since Fortran's bindings call the latter.
 *
 * Each is two instructions, which hand its entry and its arguments to mpi_enter. As C functions they would take
 * seconds to compile. */

__asm__(
    ".pushsection .text\n"
    ".set .Lentry, 0\n"
    ".macro entry symbol\n"
    "  .globl \\symbol\n"
    "  .type \\symbol, @function\n"
    "\\symbol:\n"
    "  movl $.Lentry, %r11d\n"
    "  jmp mpi_gather_arguments\n"
    "  .size \\symbol, . - \\symbol\n"
    "  .set .Lentry, .Lentry + 1\n"
    ".endm\n"

    ".cfi_startproc\n"
#define CALL(name, ...) "entry MPI_" #name "\nentry PMPI_" #name "\n"
#include "mpi_functions.def"
#define FORTRAN(name, routine, arguments) "entry mpi_" #routine "_\nentry mpi_" #routine "_f08_\n"
#include "mpi_fortran.def"

    /* The 13 words are MAX_ARGUMENTS. */
    "mpi_gather_arguments:\n"
    "  subq $104, %rsp\n"
    "  .cfi_adjust_cfa_offset 104\n"
    "  movq %rdi, (%rsp)\n"
    "  movq %rsi, 8(%rsp)\n"
    "  movq %rdx, 16(%rsp)\n"
    "  movq %rcx, 24(%rsp)\n"
    "  movq %r8, 32(%rsp)\n"
    "  movq %r9, 40(%rsp)\n"
    "  movl %r11d, %edi\n"
    "  movq %rsp, %rsi\n"
    "  leaq 104(%rsp), %rdx\n"
    "  call mpi_enter\n"
    "  addq $104, %rsp\n"
    "  .cfi_adjust_cfa_offset -104\n"
    "  ret\n"
    ".cfi_endproc\n"
    ".popsection\n");
