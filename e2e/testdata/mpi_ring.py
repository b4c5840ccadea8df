"""Uses MPI from Python, on 2 ranks, after another library has used a serial stub of it."""
import array
import ctypes

stub_user = ctypes.CDLL("./libuser.so")
assert stub_user.use_stub() == 42

from mpi4py import MPI

world = MPI.COMM_WORLD
other = 1 - world.rank
mine, theirs = array.array("d", [world.rank] * 10), array.array("d", [9] * 10)
for _ in range(5):
    MPI.Request.Waitall([world.Irecv(theirs, other), world.Isend(mine, other)])
world.Allreduce(MPI.IN_PLACE, theirs)
assert theirs[0] == 1 and stub_user.use_stub() == 42
