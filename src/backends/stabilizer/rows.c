/* The tableau as a whole: row products, export, import and copying. */
#include "backends/stabilizer/tableau.h"

/* Columns cross to and from the executor in blocks of about this size. */
static const size_t BLOCK_BYTES = (size_t)16 << 20;

/* The host's side of a transfer. Phases are held as an executor of one chunk would hold them. */
typedef struct transfer {
    column_block block;
    uint32_t block_qubits;
    tableau_view phases;
    uint8_t *shares; /* the executor's column phases, as they lie there */
} transfer;

static uint32_t words_for(uint32_t qubits) {
    return (qubits + 63) / 64;
}

static size_t share_bytes(const tableau_view *view) {
    return (size_t)((const uint8_t *)view->row_phases - view->column_phases);
}

static void transfer_end(transfer *host) {
    free(host->block.words);
    free(host->phases.row_phases);
    free(host->phases.column_phases);
    free(host->shares);
}

static prism_status transfer_begin(transfer *host, uint32_t qubits) {
    const uint32_t stride = tableau_block_stride(qubits);
    const uint32_t fitting =
        (uint32_t)(BLOCK_BYTES / (4 * sizeof(uint64_t) * stride)) / 64 * 64 + 64;
    host->block.stride = stride;
    host->block_qubits = fitting < qubits ? fitting : qubits;
    host->phases =
        (tableau_view){.phase_qubit_stride = 2, .qubits = qubits, .words = stride, .chunks = 1};
    TRY(ALLOCATE(&host->block.words, (size_t)4 * stride * host->block_qubits));
    TRY(ALLOCATE(&host->phases.row_phases, (size_t)4 * stride));
    return ALLOCATE(&host->phases.column_phases, (size_t)2 * qubits);
}

/* Steps through the blocks, from a count of 0. */
static bool next_block(transfer *host) {
    column_block *block = &host->block;
    block->first_qubit += block->count;
    const uint32_t left = host->phases.qubits - block->first_qubit;
    block->count = left < host->block_qubits ? left : host->block_qubits;
    return left > 0;
}

static prism_status move_row_phases(tableau_executor *device, transfer *host, bool to_host) {
    const tableau_view *view = &device->panel.view;
    const size_t bytes = view->words * sizeof(uint64_t);
    for (uint32_t part = 0; part < 4; part++) {
        uint64_t *own = row_phase_word(view, part / 2, part % 2, 0);
        uint64_t *held = row_phase_word(&host->phases, part / 2, part % 2, 0);
        TRY(to_host ? device->operations->read(device, held, own, bytes)
                    : device->operations->write(device, own, held, bytes));
    }
    return PRISM_OK;
}

static prism_status move_column_phases(tableau_executor *device, transfer *host, bool to_host) {
    const tableau_view *view = &device->panel.view;
    free(host->shares);
    TRY(ALLOCATE(&host->shares, share_bytes(view)));
    tableau_view shares = *view;
    shares.column_phases = host->shares;
    if (to_host) {
        TRY(device->operations->read(device, host->shares, view->column_phases, share_bytes(view)));
    }
    for (uint32_t column = 0; column < 2 * view->qubits; column++) {
        if (to_host) {
            host->phases.column_phases[column] = (uint8_t)column_phase(&shares, column);
        } else {
            *column_phase_share(&shares, column, 0) = host->phases.column_phases[column];
        }
    }
    return to_host ? PRISM_OK
                   : device->operations->write(device, view->column_phases, host->shares,
                                               share_bytes(view));
}

/* Leaves the executor with the whole state. */
static prism_status settle(prism_tableau *tableau) {
    const prism_status status = queue_pending(tableau);
    return tableau_conclude(tableau, status == PRISM_OK ? dispatch_all(tableau) : status);
}

static row_name name_row(uint32_t qubits, uint32_t row) {
    return (row_name){row >= qubits, row >= qubits ? row - qubits : row};
}

prism_status prism_tableau_multiply_rows(prism_tableau *tableau, uint32_t target, uint32_t source) {
    REQUIRE_TABLEAU(tableau);
    const uint32_t qubits = tableau->num_qubits;
    if (target >= 2 * qubits || source >= 2 * qubits) {
        return FAIL(PRISM_ERROR_ARGUMENT, "row %u is out of range for %u qubits",
                    target > source ? target : source, qubits);
    }
    if (target % qubits == source % qubits) {
        return FAIL(PRISM_ERROR_ARGUMENT, "rows %u and %u are the same row or partners", target,
                    source);
    }
    /* Pending Cliffords can stay so, since conjugation commutes with row products. */
    TRY(prism_tableau_synchronize(tableau));
    return tableau_conclude(
        tableau, tableau->device->operations->multiply_rows(
                     tableau->device, name_row(qubits, target), name_row(qubits, source)));
}

static prism_status read_rows_through(transfer *host, prism_tableau *tableau, row_block rows,
                                      uint8_t *signs) {
    tableau_executor *device = tableau->device;
    TRY(transfer_begin(host, rows.num_qubits));
    while (next_block(host)) {
        TRY(device->operations->move_columns(device, host->block, true));
        rows_from_columns(tableau->team, rows, host->block);
    }
    TRY(move_row_phases(device, host, true));
    for (uint32_t i = 0; i < rows.count; i++) {
        const row_name name = name_row(rows.num_qubits, rows.first + i);
        const uint64_t *row = rows.words + (size_t)2 * i * words_for(rows.num_qubits);
        signs[i] = (uint8_t)bit_at(
            row_phase(&host->phases, name.half, name.row) - row_y_count(row, rows.num_qubits), 1);
    }
    return PRISM_OK;
}

static prism_status read_rows(prism_tableau *tableau, row_block rows, uint8_t *signs) {
    TRY(settle(tableau));
    transfer host = {0};
    const prism_status status = read_rows_through(&host, tableau, rows, signs);
    transfer_end(&host);
    return status;
}

prism_status prism_tableau_export(prism_tableau *tableau, uint64_t *words, uint8_t *signs) {
    REQUIRE_TABLEAU(tableau);
    REQUIRE_POINTER(words);
    REQUIRE_POINTER(signs);
    const uint32_t rows = 2 * tableau->num_qubits;
    const size_t row_words = (size_t)2 * words_for(tableau->num_qubits);
    memset(words + rows * row_words, 0, row_words * sizeof *words);
    signs[rows] = 0;
    return read_rows(tableau, (row_block){words, tableau->num_qubits, 0, rows}, signs);
}

static void write_stabilizers(row_block rows, const uint8_t *signs, char *text) {
    const uint32_t words = words_for(rows.num_qubits);
    for (uint32_t i = 0; i < rows.count; i++) {
        const uint64_t *x = rows.words + (size_t)2 * i * words;
        *text++ = signs[i] ? '-' : '+';
        for (uint32_t q = 0; q < rows.num_qubits; q++) {
            *text++ = "_XZY"[bit_at(x[q / 64], q % 64) + 2 * bit_at(x[words + q / 64], q % 64)];
        }
        *text++ = '\n';
    }
    *text = '\0';
}

prism_status prism_tableau_stabilizers(prism_tableau *tableau, uint32_t first, uint32_t count,
                                       char *text) {
    REQUIRE_TABLEAU(tableau);
    REQUIRE_POINTER(text);
    const uint32_t qubits = tableau->num_qubits;
    if (first > qubits || count > qubits - first) {
        return FAIL(PRISM_ERROR_ARGUMENT, "%u stabilizers from %u are out of range for %u qubits",
                    count, first, qubits);
    }
    row_block rows = {NULL, qubits, qubits + first, count};
    const size_t words = (size_t)2 * count * words_for(qubits);
    TRY(ALLOCATE(&rows.words, words + count));
    uint8_t *signs = (uint8_t *)(rows.words + words);
    const prism_status status = read_rows(tableau, rows, signs);
    if (status == PRISM_OK) {
        write_stabilizers(rows, signs, text);
    }
    free(rows.words);
    return status;
}

static prism_status write_phases(tableau_executor *device, transfer *host) {
    TRY(move_row_phases(device, host, false));
    return move_column_phases(device, host, false);
}

static prism_status write_rows(transfer *host, prism_tableau *tableau, const uint64_t *words,
                               const uint8_t *signs) {
    const uint32_t qubits = tableau->num_qubits;
    for (uint32_t row = 0; row < 2 * qubits; row++) {
        const row_name name = name_row(qubits, row);
        const uint64_t phase =
            row_y_count(words + (size_t)2 * row * words_for(qubits), qubits) + 2ULL * signs[row];
        for (uint32_t plane = 0; plane < 2; plane++) {
            *row_phase_word(&host->phases, plane, name.half, name.row / 64) |=
                bit_at(phase, plane) * bit_mask(name.row % 64);
        }
    }
    while (next_block(host)) {
        columns_from_rows(tableau->team, host->block, words, qubits);
        TRY(tableau->device->operations->move_columns(tableau->device, host->block, false));
    }
    return write_phases(tableau->device, host);
}

static prism_status import_through(transfer *host, prism_tableau *tableau, const uint64_t *words,
                                   const uint8_t *signs) {
    TRY(transfer_begin(host, tableau->num_qubits));
    TRY(rows_check_and_invert(tableau->team, context_isa(tableau->context), words, signs,
                              tableau->num_qubits, host->phases.column_phases));
    if (tableau->broken) { /* its queue cannot run, so the outcomes that waited for it are lost */
        tableau->record.entries.count = tableau->record.settled;
        tableau->record.slots.count = 0;
    } else {
        TRY(prism_tableau_synchronize(tableau));
    }
    queue_forget(tableau);
    return tableau_conclude(tableau, write_rows(host, tableau, words, signs));
}

prism_status prism_tableau_import(prism_tableau *tableau, const uint64_t *words,
                                  const uint8_t *signs) {
    REQUIRE_POINTER(tableau);
    REQUIRE_POINTER(words);
    REQUIRE_POINTER(signs);
    transfer host = {0};
    const prism_status status = import_through(&host, tableau, words, signs);
    transfer_end(&host);
    return status;
}

static prism_status copy_through(transfer *host, tableau_executor *to, tableau_executor *from) {
    TRY(transfer_begin(host, to->panel.view.qubits));
    while (next_block(host)) {
        TRY(from->operations->move_columns(from, host->block, true));
        TRY(to->operations->move_columns(to, host->block, false));
    }
    TRY(move_row_phases(from, host, true));
    TRY(move_column_phases(from, host, true));
    return write_phases(to, host);
}

static prism_status copy_parts(prism_tableau *to, prism_tableau *from) {
    const size_t length = from->record.entries.count;
    TRY(prism_tableau_clear_record(to));
    TRY(ARRAY_RESERVE(&to->record.entries, length + 1));
    if (length > 0) {
        memcpy(to->record.entries.items, from->record.entries.items, length);
    }
    to->record.entries.count = to->record.settled = length;
    to->coins = from->coins;
    queue_forget(to);
    memcpy(to->queue.pending, from->queue.pending, to->num_qubits);

    const prism_device device = to->route.device;
    if (device == from->route.device &&
        (device == PRISM_DEVICE_CPU || to->context == from->context)) {
        return to->device->operations->copy_from(to->device, from->device);
    }
    transfer host = {0};
    const prism_status status = copy_through(&host, to->device, from->device);
    transfer_end(&host);
    return status;
}

prism_status prism_tableau_copy(prism_tableau *to, prism_tableau *from) {
    REQUIRE_POINTER(to);
    REQUIRE_TABLEAU(from);
    if (to->num_qubits != from->num_qubits) {
        return FAIL(PRISM_ERROR_ARGUMENT, "cannot copy a tableau of %u qubits into one of %u",
                    from->num_qubits, to->num_qubits);
    }
    TRY(prism_tableau_synchronize(from));
    return to == from ? PRISM_OK : tableau_conclude(to, copy_parts(to, from));
}
