//go:build cgo

package mpi

/*
#cgo LDFLAGS: -ldl
#include <dlfcn.h>
#include <stdint.h>
#include <stdlib.h>

// A handle is a pointer or an int. On 64-bit Linux either travels in one register.
typedef intptr_t handle;

static struct {
	int (*init)(int *, char ***, int, int *);
	int (*rank)(handle, int *);
	int (*size)(handle, int *);
	int (*alltoall)(const void *, int, handle, void *, int, handle, handle);
	int (*alltoallv)(const void *, const int *, const int *, handle, void *, const int *, const int *, handle, handle);
	int (*finalize)(void);
	handle world, word;
} mpi;

enum { MPICH_COMM_WORLD = 0x44000000, MPICH_INT64_T = 0x4c00083a, THREAD_FUNNELED = 1 };

// load returns why it failed, or NULL.
static const char *load(const char *path) {
	void *library = dlopen(path, RTLD_NOW | RTLD_GLOBAL);
	if (!library) return dlerror();
	if (!(mpi.init = dlsym(library, "MPI_Init_thread")) || !(mpi.finalize = dlsym(library, "MPI_Finalize")) ||
	    !(mpi.rank = dlsym(library, "MPI_Comm_rank")) || !(mpi.size = dlsym(library, "MPI_Comm_size")) ||
	    !(mpi.alltoall = dlsym(library, "MPI_Alltoall")) || !(mpi.alltoallv = dlsym(library, "MPI_Alltoallv")))
		return dlerror();
	mpi.world = (handle)dlsym(library, "ompi_mpi_comm_world");
	mpi.word = (handle)dlsym(library, "ompi_mpi_int64_t");
	if (!mpi.world) mpi.world = MPICH_COMM_WORLD, mpi.word = MPICH_INT64_T;
	return NULL;
}

// MPI ends the job at any error, so there are no results to check.
static void start(int *rank, int *size) {
	int provided;
	mpi.init(NULL, NULL, THREAD_FUNNELED, &provided);
	mpi.rank(mpi.world, rank);
	mpi.size(mpi.world, size);
}

static void alltoall(const void *out, void *in, int words) {
	mpi.alltoall(out, words, mpi.word, in, words, mpi.word, mpi.world);
}

static void alltoallv(const void *out, const int *counts, const int *starts, void *in, const int *in_counts,
                      const int *in_starts) {
	mpi.alltoallv(out, counts, starts, mpi.word, in, in_counts, in_starts, mpi.word, mpi.world);
}

static void finish(void) { mpi.finalize(); }
*/
import "C"

import (
	"fmt"
	"unsafe"
)

type world struct {
	library    string
	rank, size int
}

// join initializes the first of some libraries that loads.
func join(libraries []string) (*world, error) {
	var problem string
	for _, library := range libraries {
		path := C.CString(library)
		problem = C.GoString(C.load(path))
		if C.free(unsafe.Pointer(path)); problem == "" {
			var rank, size C.int
			C.start(&rank, &size)
			return &world{library, int(rank), int(size)}, nil
		}
	}
	return nil, fmt.Errorf("no MPI library could be loaded: %s", problem)
}

func (*world) leave() { C.finish() }

func (*world) swapHeaders(own, theirs []header) {
	C.alltoall(unsafe.Pointer(&own[0]), unsafe.Pointer(&theirs[0]), C.int(unsafe.Sizeof(header{})/wordSize))
}

func (*world) swapWords(out []byte, sending layout, in []byte, receiving layout) {
	ints := func(numbers []int32) *C.int { return (*C.int)(&numbers[0]) }
	C.alltoallv(unsafe.Pointer(&out[0]), ints(sending.counts), ints(sending.starts),
		unsafe.Pointer(&in[0]), ints(receiving.counts), ints(receiving.starts))
}
