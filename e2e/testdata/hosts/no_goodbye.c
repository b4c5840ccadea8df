/* Over TCP, MPICH 4.0 can hang in MPI_Finalize, measured or not: a rank waits for a peer to answer its goodbye, while the
 * peer waits in the launcher's barrier. Preloading this leaves the connections to be closed after that barrier. */
void *ucp_disconnect_nb(void *endpoint) {
  (void)endpoint;
  return 0;
}
