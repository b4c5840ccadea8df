/* Counts and traces what an operation moves, in the calls that start and complete it. */
#include "mpi_probe.h"

/* 0 stands for no request. */
static uint32_t new_request(void) {
  static uint32_t count;
  return __atomic_add_fetch(&count, 2, __ATOMIC_RELAXED) | 1;
}

INLINE struct record record_of(const struct transfer *transfer) {
  const struct envelope *e = &transfer->envelope;
  return (struct record){e->peer, e->tag, e->scope, e->request, transfer->sent, transfer->received};
}

void start_transfer(struct call *c, struct transfer *transfer, enum completion completion) {
  struct envelope *e = &transfer->envelope;
  if (transfer->kind == MESSAGE) count_message(c, transfer->peer, transfer->sent);
  e->request = 0;
  if (!e->scope || !records(c)) return;
  if (completion != BLOCKING) e->request = new_request();
  enum record_kind kind = transfer->kind == MESSAGE      ? RECORD_SEND
                          : transfer->kind == COLLECTIVE ? RECORD_COLLECTIVE_POSTED
                                                         : RECORD_RECEIVE_POSTED;
  trace_record(self, kind, 0, c->node->entered, record_of(transfer));
}

static void trace_completion(struct call *c, const struct transfer *transfer, const void *status) {
  struct record r = record_of(transfer);
  enum record_kind kind = transfer->kind == MESSAGE      ? RECORD_SEND_DONE
                          : transfer->kind == COLLECTIVE ? RECORD_COLLECTIVE
                                                         : RECORD_RECEIVE;
  if (transfer->kind == AMOUNT_IN_STATUS && status) {
    struct record arrived = read_status(status);
    r = (struct record){arrived.peer, arrived.tag, r.scope, r.id, arrived.bytes, 0};
  }
  if (transfer->kind == KNOWN_RECEIVE) r.bytes = transfer->received;
  bool may_be_cancelled = status && (transfer->kind == MESSAGE || transfer->kind == AMOUNT_IN_STATUS);
  bool is_unknown = kind == RECORD_RECEIVE && (!status || r.peer < 0 || (int)r.tag < 0);
  if ((r.id && may_be_cancelled && was_cancelled(status)) || is_unknown) kind = RECORD_CANCELLED;
  if (r.id || kind != RECORD_CANCELLED) trace_record(self, kind, transfer->envelope.operation, end_of(c), r);
}

void complete_transfer(struct call *c, const struct transfer *transfer, const void *status) {
  if (transfer->kind == COLLECTIVE || transfer->kind == KNOWN_RECEIVE) {
    add_amount(c, BYTES_SENT, transfer->sent);
    add_amount(c, BYTES_RECEIVED, transfer->received);
  } else if (transfer->kind == AMOUNT_IN_STATUS && status) {
    bool cancelled = transfer->envelope.is_request && transfer->amount == BYTES_RECEIVED && was_cancelled(status);
    if (!cancelled) add_amount(c, transfer->amount, read_status(status).bytes);
  }
  const struct envelope *e = &transfer->envelope;
  if (e->scope && records(c) && (e->request || !e->is_request)) trace_completion(c, transfer, status);
}
