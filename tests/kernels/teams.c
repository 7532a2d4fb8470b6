/* Code for a team, which only a GPU asks for: its workers never meet, and it does the same work. */
#include "air/program.h"
#include "support/airs.h"
#include "support/spy.h"

#define N_OUTPUTS (GL_MAX_TIERS * GOLDLEAF_MAX_DEGREE + 1)

typedef struct slot {
    uint64_t value;
    uint32_t read_in, written_in; /* one more than the last such turn */
} slot;

typedef struct machine {
    const gl_routine *routine;
    slot *slots;
    uint32_t turn;
    uint64_t outputs[N_OUTPUTS];
} machine;

/* Stands for the value of a column or a uniform. */
static uint64_t word_of(uint64_t name)
{
    return splitmix64(&name);
}

static void expect_no_rival(const machine *m, uint32_t mark)
{
    uint32_t team = m->routine->team;
    assert_true(!mark || mark - 1 == m->turn || (mark - 1) / team < m->turn / team);
}

static uint64_t read_operand(machine *m, uint32_t operand)
{
    if (gl_is_column(operand))
        return word_of(operand);
    slot *s = &m->slots[operand / 2];
    assert_true(operand / 2 < m->routine->n_slots && s->written_in);
    expect_no_rival(m, s->written_in);
    /* Of the readers in one round, the first is the one that a later writer must not miss. */
    if (!s->read_in || (s->read_in - 1) / m->routine->team != m->turn / m->routine->team)
        s->read_in = m->turn + 1;
    return s->value;
}

/* Any function of its operands will do. */
static uint64_t mix_terms(machine *m, const gl_instruction *instruction, const gl_term **term)
{
    uint64_t mixed = word_of(instruction->constant) + instruction->action;
    for (uint32_t kind = 0; kind < GL_N_TERM_KINDS; kind++) {
        for (uint32_t k = 0; k < instruction->counts[kind]; k++, ++*term) {
            mixed = word_of(mixed + read_operand(m, (*term)->a) + kind + (uint32_t)(*term)->factor);
            mixed += kind < GL_TERM_SCALED ? read_operand(m, (*term)->b) : (*term)->b;
        }
    }
    return mixed;
}

static machine run_code(fixture *t, const gl_code *code)
{
    gl_routine routine = gl_routine_of(code);
    machine m = {&routine, .slots = (slot *)new_words(t, 2 * (uint64_t)routine.n_slots + 1)};
    for (const gl_part *part = routine.parts; part != routine.parts + routine.n_parts; part++) {
        const gl_term *term = routine.terms + part->first_term;
        memset(m.slots, 0, routine.n_slots * sizeof *m.slots);
        for (uint32_t i = 0; i < part->n_instructions; i++) {
            const gl_instruction *instruction = &routine.instructions[part->first_instruction + i];
            assert_true(i == 0 || instruction->turn >= m.turn);
            m.turn = instruction->turn;
            uint64_t value = mix_terms(&m, instruction, &term);
            if (instruction->action == GL_ACTION_OUTPUT) {
                assert_true(m.turn % routine.team == 0 && instruction->target < N_OUTPUTS);
                m.outputs[instruction->target] += value;
                continue;
            }
            slot *s = &m.slots[instruction->target / 2];
            expect_no_rival(&m, s->read_in);
            expect_no_rival(&m, s->written_in);
            s->value = value;
            s->written_in = m.turn + 1;
        }
    }
    m.routine = NULL;
    return m;
}

TEST_ON(ON_CPU, workers_share_the_work_without_meeting)
{
    for (uint64_t i = 0; i < by_size(t, 5, 10, 40, 1000); i++) {
        struct array *mark = t->arrays;
        uint32_t size = (uint32_t)random_below(t, 300);
        air_model m = i % 2 ? random_air(t, fields[i % N_FIELDS], 1, 6, size)
                            : random_lookups(t, fields[i % N_FIELDS], 1, size / 4);
        goldleaf_program *program;
        assert_int_equal(goldleaf_program_create(&program, &m.air.description, NULL, 0),
                         GOLDLEAF_OK);
        machine alone = run_code(t, &program->tiers[0].code);
        for (uint32_t team = 2; team <= GL_MAX_TEAM; team *= 2) {
            note(t, "case %" PRIu64 ", a team of %" PRIu32, i, team);
            gl_code shared = {0};
            assert_true(gl_share_work(&shared, &program->tiers[0].code, team));
            machine together = run_code(t, &shared);
            expect_words(together.outputs, alone.outputs, N_OUTPUTS);
            gl_code_clear(&shared);
        }
        goldleaf_program_destroy(program);
        free_arrays_since(t, mark);
    }
}

TEST_ON(ON_CPU, a_program_keeps_only_a_finished_plan)
{
    air_model m = random_air(t, fields[1], 1, 6, 60);
    const int64_t held = spy.n_held;
    goldleaf_program *program;
    assert_int_equal(goldleaf_program_create(&program, &m.air.description, NULL, 0), GOLDLEAF_OK);
    const gl_code *shared = NULL;
    for (uint64_t failing = 0; !shared; failing++) {
        begin_plan((spy_plan){SPY_MEMORY, failing, .n_failures = 1});
        shared = gl_code_for_team(program, 0, 4);
        assert_true(plan_has_struck() == !shared);
    }
    begin_plan((spy_plan){SPY_MEMORY, .n_failures = UINT64_MAX});
    assert_ptr_equal(gl_code_for_team(program, 0, 4), shared);
    begin_plan((spy_plan){0});

    machine alone = run_code(t, &program->tiers[0].code), together = run_code(t, shared);
    assert_int_equal(shared->team, 4);
    expect_words(together.outputs, alone.outputs, N_OUTPUTS);
    goldleaf_program_destroy(program);
    assert_int_equal(spy.n_held, held);
}
