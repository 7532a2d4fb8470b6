/* Cuts a long list of wires into parts, each of which computes all that it needs. A GPU then
 * has work for more blocks than a short trace has rows for, and a CPU fewer columns in its caches.
 */
#include "air/program.h"

#include "math/bits.h"

#define MOST_PARTS 32
#define LEAST_PART_COST 1000
/* Repeated work is at most one part in so many of the whole. */
#define OVERHEAD 16

typedef struct surveyor {
    gl_graph *graph;
    uint32_t *stamps, stamp;
    GL_LIST(gl_wire) unvisited;
} surveyor;

static void visit(surveyor *s, gl_wire wire)
{
    if (gl_varies(wire) && s->stamps[gl_index_of(wire)] != s->stamp) {
        s->stamps[gl_index_of(wire)] = s->stamp;
        GL_APPEND(&s->graph->failed, s->unvisited, wire);
    }
}

/* Of the gates under a wire that this part has not had yet. */
static uint64_t further_cost(surveyor *s, gl_wire wire)
{
    uint64_t cost = 1;
    for (visit(s, wire); s->unvisited.count;) {
        gl_gate gate = gl_gate_of(s->graph, s->unvisited.items[--s->unvisited.count]);
        if (gate.kind != GL_GATE_SOURCE) {
            cost += gl_gate_cost(gate);
            visit(s, gate.a);
            visit(s, gate.b);
        }
    }
    return cost;
}

/* Returns the cost of all parts, or gives up once that passes the limit. */
static uint64_t cut(surveyor *s, gl_weighted_list *list, uint64_t part_cost, uint64_t limit)
{
    uint64_t total = 0, part_start = 0;
    s->stamp++;
    for (uint32_t i = 0, part = 0; i < list->count && total <= limit; i++) {
        if (total - part_start >= part_cost) {
            part_start = total;
            part++;
            s->stamp++;
        }
        list->items[i].part = part;
        total += further_cost(s, list->items[i].wire);
    }
    return total;
}

void gl_choose_parts(gl_graph *graph, gl_weighted_list *list)
{
    surveyor s = {.graph = graph,
                  .stamps = gl_zeroed(&graph->failed, graph->varying.count, sizeof *s.stamps)};
    if (!s.stamps)
        return;
    uint64_t whole = cut(&s, list, UINT64_MAX, UINT64_MAX), limit = whole + whole / OVERHEAD;
    /* It ends at the latest with one part. */
    uint64_t n_parts = gl_min(whole / LEAST_PART_COST, MOST_PARTS);
    while (n_parts && cut(&s, list, limit / n_parts + 1, limit) > limit)
        n_parts /= 2;
    free(s.stamps);
    free(s.unvisited.items);
}
