/* Running the dense program on DENSE_SHOTS shots at once. The file that includes this first defines
 * UNROLL and UNROLL_BY_FOUR, and includes dense_access.h or its like. */
#ifndef KERNELS_DENSE_EVOLVE_H
#define KERNELS_DENSE_EVOLVE_H

#include "kernels/dense_team.h"

/* The shots in a team's lanes. */
typedef struct lane_shots {
    dense_run runs[DENSE_SHOTS];
    path_interval paths[DENSE_SHOTS];
    /* For the noiseless reference, which takes the likelier outcomes: see `tie_forms`. Or NULL. */
    const uint64_t *tie_forms;
} lane_shots;

/* ---- A step's phases ---- */

SHARED_INLINE void find_phases(const dense_program *program, const dense_step *step,
                               const dense_team *team) {
    FOR_OWN (r, team, step->rotations) {
        const dense_rotation rotation = program->rotations[step->first_rotation + r];
        dense_complex phase = {in_every_lane(rotation.cosine), in_every_lane(rotation.sine)};
        const lane_bits none = {0};
        lane_bits bits = none;
        for (uint32_t i = rotation.first_part; i < rotation.end_part; i++) {
            const term_part part = program->parts[i];
            bits ^= small_cell(team, part.word)->bits & part.mask;
            if (part.is_last) {
                const dense_complex term = {in_every_lane(part.cosine),
                                            negate_by_parity(in_every_lane(part.sine), bits)};
                phase = times(phase, term);
                bits = none;
            }
        }
        small_cell(team, program->first_phase + r)->value = phase;
    }
}

/* A member works out the entry with its own number, and doubles its entries from there. */
SHARED_INLINE void fill_tables(const dense_program *program, const dense_step *step,
                               const dense_team *team, const state_access *access) {
    for (uint32_t t = 0; t < step->tables; t++) {
        const uint32_t first = t * step->table_bits, left = step->diagonals - first;
        const uint32_t bits = left < step->table_bits ? left : step->table_bits;
        const uint32_t table = program->first_table + (t << step->table_bits);
        if (team->member >> bits) {
            continue;
        }
        dense_complex own =
            start_table(access, t, small_cell(team, program->first_phase + first), bits);
        for (uint64_t rest = team->member; rest;) {
            own =
                times(own, small_cell(team, program->first_phase + first + pop_bit(&rest))->value);
        }
        small_cell(team, table + team->member)->value = own;
        for (uint32_t bit = team->size_bits; bit < bits; bit++) {
            const dense_complex phase = small_cell(team, program->first_phase + first + bit)->value;
            FOR_OWN (i, team, 1U << bit) {
                small_cell(team, table + i + (1U << bit))->value =
                    times(small_cell(team, table + i)->value, phase);
            }
        }
    }
}

/* ---- Passes ---- */

/* A member's way through a step's items. It holds copies, which stores cannot change. */
typedef struct step_pass {
    state_access access;
    const dense_cell *tables;
    const item_word *prefixes;
    item_word item, partners[STEP_MAX_TURNS], stride_prefix;
    uint32_t number, end;
    uint32_t spread_bits, table_bits, size_bits, member;
} step_pass;

SHARED_INLINE step_pass start_pass(const dense_program *program, const dense_step *step,
                                   const dense_team *team) {
    const item_word *prefixes = program->prefixes + step->first_prefix;
    const uint32_t member = (team->part << team->size_bits) + team->member;
    const uint32_t size_bits = team->size_bits + team->part_bits;
    const uint32_t shared_bits = size_bits + LANE_ITEM_BITS;
    const uint32_t own_bits = shared_bits < step->item_bits ? shared_bits : step->item_bits;
    const step_pass pass = {start_access(program, step, team),
                            small_cell(team, program->first_table),
                            prefixes + own_bits + 1,
                            step->origin ^ word_of_share(program, step, member, size_bits),
                            {step->partners[0], step->partners[1], step->partners[2]},
                            prefixes[own_bits],
                            0,
                            member >> step->item_bits ? 0 : 1U << (step->item_bits - own_bits),
                            team->spread_bits,
                            step->table_bits,
                            size_bits,
                            member};
    return pass;
}

#define FOR_EACH_ITEM(pass)                                                                        \
    for (; (pass).number < (pass).end;                                                             \
         (pass).item ^= (pass).prefixes[lowest_bit(++(pass).number)] ^ (pass).stride_prefix)

SHARED_INLINE dense_complex read_item(const step_pass *pass, uint32_t member, uint32_t tables) {
    const item_word item = pass->item ^ word_of_partners(pass->partners, member);
    dense_complex value = load_amplitude(&pass->access, (uint32_t)item, member);
    UNROLL_BY_FOUR
    for (uint32_t t = 0; t < tables; t++) {
        const uint32_t entry = (t << pass->table_bits) + item_table_index(item, t);
        value = times(value, pass->tables[entry << pass->spread_bits].value);
    }
    return value;
}

SHARED_INLINE void write_kept(const step_pass *pass, dense_complex value) {
    store_kept(&pass->access, (pass->number << pass->size_bits) + pass->member, value);
}

/* w, but for its sign and, if it is imaginary, with its parts exchanged: -i (x + iy) = y - ix. */
SHARED_INLINE dense_complex read_partner(const step_pass *pass, uint32_t tables, bool imaginary) {
    const dense_complex b = read_item(pass, 1, tables);
    const dense_complex w = {imaginary ? b.im : b.re, imaginary ? -b.re : b.im};
    return w;
}

SHARED_INLINE lane_real signs_of_item(const step_pass *pass) {
    return with_lane_signs(&pass->access, 0, in_every_lane(sign_of_item(pass->item, 0)));
}

SHARED_INLINE void apply_phases(step_pass pass, uint32_t tables) {
    FOR_EACH_ITEM (pass) {
        store_amplitude(&pass.access, (uint32_t)pass.item, 0, read_item(&pass, 0, tables));
    }
}

#define FOR_EACH_MEMBER(member, turns)                                                             \
    UNROLL                                                                                         \
    for (uint32_t member = 0; (member) < ITEM_MAX_MEMBERS; (member)++)                             \
        if ((member) >> (turns) == 0)

/* With w = f b, this makes c a - i s f b and c b - i s conj(f) a. */
SHARED_INLINE void rotate_pair(dense_complex *first, dense_complex *second, lane_real c,
                               lane_real s, bool imaginary) {
    const dense_complex a = *first, b = *second;
    first->re = multiply_add(c, a.re, imaginary ? -(s * b.re) : s * b.im);
    first->im = multiply_add(c, a.im, imaginary ? -(s * b.im) : -(s * b.re));
    second->re = multiply_add(c, b.re, imaginary ? s * a.re : s * a.im);
    second->im = multiply_add(c, b.im, imaginary ? s * a.im : -(s * a.re));
}

SHARED_INLINE void rotate_members(const step_pass *pass, dense_complex *members, uint32_t turns,
                                  uint32_t turn, dense_complex angle, bool imaginary) {
    const lane_real sine = angle.im * sign_of_item(pass->item, turn);
    FOR_EACH_MEMBER (m, turns) {
        if (!bit_at(m, turn)) {
            const lane_real own =
                m ? sine * sign_of_item(word_of_partners(pass->partners, m), turn) : sine;
            rotate_pair(&members[m], &members[m | 1U << turn], angle.re, own, imaginary);
        }
    }
}

/* Memory is the limit, so an item's members stay in registers through all the step's turns. */
SHARED_INLINE void rotate_items(step_pass pass, const dense_cell *phases, uint32_t tables,
                                uint32_t turns, uint32_t imaginary) {
    dense_complex angles[STEP_MAX_TURNS];
    UNROLL
    for (uint32_t turn = 0; turn < STEP_MAX_TURNS; turn++) {
        angles[turn] = phases[(turn < turns ? turn : 0) << pass.spread_bits].value;
        angles[turn].im = with_lane_signs(&pass.access, turn, angles[turn].im);
    }
    FOR_EACH_ITEM (pass) {
        dense_complex members[ITEM_MAX_MEMBERS];
        FOR_EACH_MEMBER (m, turns) {
            members[m] = read_item(&pass, m, m < 2 ? tables : 0);
        }
        UNROLL
        for (uint32_t turn = 0; turn < STEP_MAX_TURNS; turn++) {
            if (turn < turns && bit_at(imaginary, turn)) {
                rotate_members(&pass, members, turns, turn, angles[turn], true);
            } else if (turn < turns) {
                rotate_members(&pass, members, turns, turn, angles[turn], false);
            }
        }
        FOR_EACH_MEMBER (m, turns) {
            store_amplitude(&pass.access,
                            (uint32_t)(pass.item ^ word_of_partners(pass.partners, m)), m,
                            members[m]);
        }
    }
}

/* Each outcome's weight is a sum of squares, never a difference, so that 0 comes out as 0.
 * Weak rotations leave outcome 0 nearly certain, so a step that `keeps` one writes that at once. */
SHARED_INLINE void weigh_pairs(step_pass pass, uint32_t tables, bool imaginary, bool selects,
                               bool keeps, lane_real weights[2]) {
    dense_complex sum0 = {in_every_lane(0), in_every_lane(0)}, sum1 = sum0;
    FOR_EACH_ITEM (pass) {
        dense_complex a = read_item(&pass, 0, tables);
        dense_complex w = read_partner(&pass, tables, imaginary);
        if (!selects) {
            const lane_real sign = signs_of_item(&pass);
            const dense_complex plus = {multiply_add(sign, w.re, a.re),
                                        multiply_add(sign, w.im, a.im)};
            w.re = multiply_add(-sign, w.re, a.re);
            w.im = multiply_add(-sign, w.im, a.im);
            a = plus;
        }
        if (keeps) {
            write_kept(&pass, a);
        }
        sum0.re = multiply_add(a.re, a.re, sum0.re);
        sum0.im = multiply_add(a.im, a.im, sum0.im);
        sum1.re = multiply_add(w.re, w.re, sum1.re);
        sum1.im = multiply_add(w.im, w.im, sum1.im);
    }
    weights[0] = sum0.re + sum0.im;
    weights[1] = sum1.re + sum1.im;
}

/* Keeps shares[0] a + shares[1] w. */
SHARED_INLINE void project_pairs(step_pass pass, uint32_t tables, bool imaginary,
                                 const lane_real shares[2]) {
    const lane_real of_a = shares[0], of_w = shares[1];
    FOR_EACH_ITEM (pass) {
        const dense_complex a = read_item(&pass, 0, tables);
        const dense_complex w = read_partner(&pass, tables, imaginary);
        const lane_real signed_share = of_w * signs_of_item(&pass);
        const dense_complex kept = {multiply_add(signed_share, w.re, of_a * a.re),
                                    multiply_add(signed_share, w.im, of_a * a.im)};
        write_kept(&pass, kept);
    }
}

/* ---- Branches ---- */

SHARED_INLINE uint32_t likelier_branch(const dense_program *program, const dense_step *step,
                                       const dense_team *team, lane_shots *shots, double chance0,
                                       double chance1) {
    /* The path keeps its whole interval only if no other is possible. */
    choose_branch(&shots->paths[0], chance0, chance1, 0);
    if (fabs(chance0 - chance1) > 1e-12) {
        return chance1 > chance0;
    }
    uint64_t bits = 0;
    for (uint32_t w = 0; w < program->branch_words; w++) {
        bits ^= shots->tie_forms[(uint64_t)step->number * program->branch_words + w] &
                small_cell(team, program->key_words + w)->words[0];
    }
    return parity(bits);
}

/* Chooses each lane's branch and its shares. Tells whether what was written will not do. */
SHARED_INLINE bool take_branches(const dense_batch *batch, const dense_step *step,
                                 const dense_team *team, lane_shots *shots,
                                 const lane_real weights[2], lane_real shares[2]) {
    const dense_program *program = &batch->program;
    const lane_real total = weights[0] + weights[1];
    const lane_real chances0 = weights[0] / total, chances1 = weights[1] / total;
    uint64_t taken = 0;
    bool drifted = false;
    for (uint32_t lane = 0; lane < DENSE_SHOTS; lane++) {
        const double chance0 = LANE(chances0, lane), chance1 = LANE(chances1, lane);
        path_interval *path = &shots->paths[lane];
        const uint64_t branch =
            shots->tie_forms ? likelier_branch(program, step, team, shots, chance0, chance1)
            : path->failure  ? chance1 > chance0
                             : choose_branch(path, chance0, chance1, batch->random_key);
        taken |= branch << lane;
        drifted |= LANE(total, lane) < 1e-100 || LANE(total, lane) > 1e100;
    }
    const lane_bits branches = taken >> lane_numbers() % DENSE_SHOTS & 1, ones = 0 - branches;
    if (team->member == 0) {
        small_cell(team, program->key_words + (step->number + 1) / 64)->bits |=
            branches << (step->number + 1) % 64;
    }
    /* A power of two, which changes no rounding, brings the amplitudes back near 1. */
    const lane_bits weight = (bits_of(weights[0]) & ~ones) | (bits_of(weights[1]) & ones);
    const lane_bits scale = (1023 + 511 - (weight >> 53)) << 52;
    shares[0] = real_of(step->kind == STEP_SELECT ? scale & ~ones : scale);
    shares[1] = real_of(step->kind == STEP_SELECT ? scale & ones : scale | branches << 63);
    return taken || drifted;
}

/* ---- The program ---- */

/* Runs a statement with `name` as a number up to `most`. The CPU gets a copy of it for each value.
 * Uniform branches cost a GPU less than compiling those would. */
#ifdef __CUDACC_RTC__
#define KNOWING(name, value, most, ...)                                                            \
    for (uint32_t name = (value), once = 1; once; once = 0)                                        \
    __VA_ARGS__
#else
#define KNOWING(name, value, most, ...)                                                            \
    _Pragma("GCC unroll 8") for (uint32_t name = 0; (name) <= (most);                              \
                                 (name)++) if ((name) == (uint32_t)(value)) __VA_ARGS__
#endif

SHARED_INLINE void compare_pairs(const dense_batch *batch, const dense_step *step,
                                 const dense_team *team, lane_shots *shots, const step_pass *pass,
                                 uint32_t tables, bool imaginary) {
    const dense_program *program = &batch->program;

    const bool keeps = step->kind < STEP_EXPECT;
    lane_real weights[2], shares[2];
    if (team->half == SECOND_HALF) {
        const bool has_part = team->member >> team->part_bits == 0;
        weights[0] = in_every_lane(has_part ? team->part_sums[2 * (uint64_t)team->member] : 0);
        weights[1] = in_every_lane(has_part ? team->part_sums[2 * (uint64_t)team->member + 1] : 0);
    } else if (step->kind == STEP_SELECT || step->kind == STEP_EXPECT_SELECTED) {
        weigh_pairs(*pass, tables, false, true, keeps, weights);
    } else {
        weigh_pairs(*pass, tables, imaginary, false, keeps, weights);
    }
    team_sum(team, weights);
    if (team->half == FIRST_HALF) {
        if (team->member == 0) {
            team->part_sums[2 * (uint64_t)team->part] = LANE(weights[0], 0);
            team->part_sums[2 * (uint64_t)team->part + 1] = LANE(weights[1], 0);
        }
    } else if (keeps && take_branches(batch, step, team, shots, weights, shares)) {
        project_pairs(*pass, tables, imaginary, shares);
    } else if (!keeps && team->member == 0) {
        small_cell(team, program->first_value + step->number)->value.re =
            (weights[0] - weights[1]) / (weights[0] + weights[1]);
    }
}

SHARED_INLINE void run_step(const dense_batch *batch, const dense_step *step,
                            const dense_team *team, lane_shots *shots) {
    const step_pass pass = start_pass(&batch->program, step, team);
    if (step->rotations > 0) {
        find_phases(&batch->program, step, team);
        team_barrier(team);
        fill_tables(&batch->program, step, team, &pass.access);
        team_barrier(team);
    }

    if (step->kind == STEP_PHASES) {
        KNOWING(tables, step->tables, STEP_MAX_TABLES, apply_phases(pass, tables));
    } else if (step->kind == STEP_ROTATE) {
        const dense_cell *phases = small_cell(team, batch->program.first_phase + step->diagonals);
        /* A step with a table has one turn. */
        KNOWING(form, step->tables ? 0 : step->rotations, STEP_MAX_TURNS,
                rotate_items(pass, phases, form == 0, form ? form : 1, step->imaginary));
    } else {
        KNOWING(tables, step->tables > 0, 1,
                KNOWING(imaginary, step->imaginary, 1,
                        compare_pairs(batch, step, team, shots, &pass, tables, imaginary)));
    }
    team_barrier(team);
}

/* Whether every shot that runs together with this team's is now discarded. */
SHARED_INLINE bool all_have_failed(const dense_batch *batch, const dense_step *step,
                                   const dense_team *team, lane_shots *shots, uint32_t used) {
    if (!batch->stops_early || (step->kind != STEP_MEASURE && step->kind != STEP_SELECT)) {
        return false;
    }
    bool all = true;
    for (uint32_t lane = 0; lane < DENSE_SHOTS; lane++) {
        path_interval *path = &shots->paths[lane];
        if (lane < used && !path->failure) {
            path->failure =
                find_failure(batch, shots->runs[lane].row, step->number, team->small->words + lane,
                             2 * DENSE_LANES << team->spread_bits);
            all = all && path->failure;
        }
    }
    team_barrier(team);
    return neighbours_agree(all);
}

/* The next three take the rows of the first `used` lanes. The others repeat some row, and write
 * nothing. */

SHARED_INLINE void start_shots(const dense_batch *batch, const dense_team *team,
                               const lane_shots *shots, uint32_t used) {
    const dense_program *program = &batch->program;
    FOR_OWN (w, team, program->key_words + program->branch_words) {
        for (uint32_t lane = 0; lane < DENSE_LANES; lane++) {
            small_cell(team, w)->words[lane] =
                w < program->key_words && lane % DENSE_SHOTS < used
                    ? key_word(program, batch_row(batch, shots->runs[lane % DENSE_SHOTS].row), w)
                    : w == program->key_words;
        }
    }
    if (team->member == 0) {
        start_state(team);
    }
    team_barrier(team);
}

SHARED_INLINE void finish_shots(const dense_batch *batch, const dense_team *team,
                                const lane_shots *shots, uint32_t used) {
    const dense_program *program = &batch->program;
    for (uint32_t lane = 0; team->member == 0 && lane < used; lane++) {
        finish_run(batch, shots->runs[lane], &shots->paths[lane], team->small->words + lane,
                   small_cell(team, program->first_value)->words + lane,
                   2 * DENSE_LANES << team->spread_bits);
    }
    team_barrier(team);
}

SHARED_INLINE void run_dense_program(const dense_batch *batch, const dense_team *team,
                                     lane_shots *shots, uint32_t used) {
    start_shots(batch, team, shots, used);
    for (uint32_t s = 0; s < batch->program.step_count; s++) {
        run_step(batch, &batch->program.steps[s], team, shots);
        if (all_have_failed(batch, &batch->program.steps[s], team, shots, used)) {
            break;
        }
    }
    finish_shots(batch, team, shots, used);
}

#endif
