/* The paper's experiment in straightforward scalar C: the speed to beat, and a second
 * implementation to compare curves with. It follows docs/method.md.
 *
 *   cc -O3 -march=native baseline.c -o baseline -lm
 *   ./baseline domain=bicycle when=in_trouble cost=1 runs=4 steps=200000 > curves.csv
 *
 * Every option and its default is in main(). CPU seconds go to standard error.
 */
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { NEVER, IN_TROUBLE, BORED };
static int bicycle, when, literal, size, n_states, n_actions, test_episodes, test_steps;
static double cost, mu, nu, phi, alpha, discount, epsilon, success, half_lane;

typedef uint64_t Rng;
static inline uint64_t next(Rng *rng) {
  uint64_t x = *rng += 0x9e3779b97f4a7c15;
  x = (x ^ x >> 30) * 0xbf58476d1ce4e5b9;
  x = (x ^ x >> 27) * 0x94d049bb133111eb;
  return x ^ x >> 31;
}
static inline double uniform(Rng *rng) { return (next(rng) >> 11) * 0x1p-53; }
static inline int below(Rng *rng, int n) { return (next(rng) >> 32) * n >> 32; }
static inline double sign(double x) { return (x > 0) - (x < 0); }

/* ---- Domains ---- */

typedef struct {
  double theta, theta_dot, omega, omega_dot, omega_ddot, xf, yf, xb, yb, psi;
  int id;
} State;

static const double DT = 0.01, SPEED = 10 / 3.6, WHEELBASE = 1.11;

static inline int bin4(double x, double a) { return (x >= -a) + (x >= 0) + (x >= a); }
static inline int bin6(double x, double a, double b) { return (x >= -b) + bin4(x, a) + (x >= b); }

static inline int box(const State *s) {
  double drift = -sin(s->psi) * SPEED * DT;
  int distance = (fabs(s->xf + 5 * drift) <= half_lane) + (fabs(s->xf + 30 * drift) <= half_lane);
  int wall_on_right = (s->xf >= 0) == (fabs(s->psi) <= M_PI / 2);
  int id = bin6(s->theta, 0.2, 1) * 4 + bin4(s->theta_dot, 2);
  id = (id * 6 + bin6(s->omega, 0.06, 0.15)) * 6 + bin6(s->omega_dot, 0.25, 0.5);
  return ((id * 4 + bin4(s->omega_ddot, 2)) * 3 + distance) * 2 + wall_on_right;
}

static inline void ride(State *s, double torque, double lean) {
  const double g = 9.82, c = 0.66, h = 0.94, r = 0.34, mass = 75, tyre = 1.7, inertia = 149.69;
  const double disc = tyre * r * r, spin = SPEED / r, stride = SPEED * DT;
  double front = fabs(sin(s->theta)) / WHEELBASE, back = fabs(tan(s->theta)) / WHEELBASE;
  double offset = (WHEELBASE - c) * back, centre = back / sqrt(1 + offset * offset);
  double tilt = s->omega + atan(lean / h);
  double turn = sign(s->theta) * SPEED * SPEED * (tyre * r * (front + back) + mass * h * centre);
  s->omega_ddot = (mass * h * g * sin(tilt) - cos(tilt) * (disc * spin * s->theta_dot + turn)) / inertia;
  s->theta_dot += DT * (torque - 1.5 * disc * spin * s->omega_dot) / (0.5 * disc);
  s->theta = fmax(-1.3963, fmin(1.3963, s->theta + DT * s->theta_dot));
  s->omega_dot += DT * s->omega_ddot;
  s->omega += DT * s->omega_dot;

  double front_way = s->psi + s->theta + sign(s->psi + s->theta) * asin(stride * front / 2);
  double back_way = s->psi + sign(s->psi) * asin(stride * back / 2);
  s->xf -= stride * sin(front_way), s->yf += stride * cos(front_way);
  s->xb -= stride * sin(back_way), s->yb += stride * cos(back_way);
  double dx = s->xb - s->xf, dy = s->yb - s->yf, length = sqrt(dx * dx + dy * dy);
  if (fabs(length - WHEELBASE) > 0.01)
    s->xb += dx * (WHEELBASE - length) / length, s->yb += dy * (WHEELBASE - length) / length;
  s->psi = atan2(s->xb - s->xf, s->yf - s->yb);
}

static int (*neighbour)[4];

static inline State start(void) {
  State s = {.yf = WHEELBASE};
  if (bicycle) s.id = box(&s);
  return s;
}

/* Returns whether the episode ended. */
static inline int step(State *s, int action, Rng *rng, double *reward) {
  if (!bicycle) {
    s->id = neighbour[s->id][uniform(rng) < success ? action : below(rng, 4)];
    int done = s->id == n_states - 1;
    *reward = done ? 0 : -1;
    return done;
  }
  ride(s, 2 * (action / 3 - 1), 0.02 * (action % 3 - 1) + 0.04 * (uniform(rng) - 0.5));
  s->id = box(s);
  int done = fabs(s->omega) > M_PI / 15 || fabs(s->xf) > half_lane;
  *reward = done ? -1000 : 0;
  return done;
}

/* ---- Q-learning ---- */

static double *q;

static inline double value(int state) {
  double *row = q + state * n_actions, best = row[0];
  for (int a = 1; a < n_actions; a++) best = row[a] > best ? row[a] : best;
  return best;
}

static inline int greedy(int state, Rng *rng) {
  double *row = q + state * n_actions, best = value(state);
  int tied[9], n = 0;
  for (int a = 0; a < n_actions; a++) tied[n] = a, n += row[a] == best;
  return n == 1 ? tied[0] : tied[below(rng, n)];
}

static inline int explore(int state, Rng *rng) {
  return uniform(rng) < epsilon ? below(rng, n_actions) : greedy(state, rng);
}

static double test(Rng *rng) {
  double total = 0, reward;
  for (int episode = 0; episode < test_episodes; episode++) {
    State s = start();
    int steps = 0, done = 0;
    for (; steps < test_steps && !done; steps++) done = step(&s, greedy(s.id, rng), rng, &reward);
    total += bicycle ? steps - done : -steps;
  }
  return total / test_episodes;
}

/* ---- Where to relocate ---- */

typedef struct { double count, mean, squares; } Samples;
typedef struct { double uncertainty; long visited; int slot; State state; } Candidate;
static Samples *samples;
static Candidate *candidates;
static int *heap, heap_size;
static double t_table[4096];

static double t_critical(int df) { /* two-sided 95%; Cornish-Fisher beyond 4 degrees of freedom */
  static const double exact[] = {0, 12.7062, 4.30265, 3.18245, 2.77645};
  return df <= 4 ? exact[df] : 1.959964 + (2.372271 + (2.822499 + 2.555850 / df) / df) / df;
}

static double uncertainty(int state) {
  double *row = q + state * n_actions;
  int first = row[1] > row[0], second = !first;
  for (int a = 2; a < n_actions; a++) {
    if (row[a] > row[first]) second = first, first = a;
    else if (row[a] > row[second]) second = a;
  }
  Samples *x = samples + state * n_actions + first, *y = samples + state * n_actions + second;
  if (x->count < 2 || y->count < 2) return INFINITY;
  double df = x->count + y->count - 2, pooled = (x->squares + y->squares) / df;
  return 2 * t_table[df < 4095 ? (int)df : 4095] * sqrt(pooled * (1 / x->count + 1 / y->count));
}

static inline int outranks(int a, int b) {
  Candidate *x = candidates + a, *y = candidates + b;
  return x->uncertainty != y->uncertainty ? x->uncertainty > y->uncertainty : x->visited > y->visited;
}

static void settle(int state, int slot) {
  for (;;) {
    int other = 2 * slot + 1;
    other += other + 1 < heap_size && outranks(heap[other + 1], heap[other]);
    if (slot && outranks(state, heap[(slot - 1) / 2])) other = (slot - 1) / 2;
    else if (other >= heap_size || !outranks(heap[other], state)) break;
    candidates[heap[slot] = heap[other]].slot = slot;
    slot = other;
  }
  candidates[heap[slot] = state].slot = slot;
}

static void forget_candidates(void) {
  while (heap_size) candidates[heap[--heap_size]].slot = -1;
}

static inline void record_visit(const State *s, int action, long now) {
  int pair = s->id * n_actions + action;
  Samples *x = samples + pair;
  double error = q[pair] - x->mean;
  x->mean += error / ++x->count;
  x->squares += error * (q[pair] - x->mean);

  Candidate *c = candidates + s->id;
  int slot = c->slot;
  if (q[pair] < value(s->id)) {
    *c = (Candidate){uncertainty(s->id), now, slot, *s};
    settle(s->id, slot < 0 ? heap_size++ : slot);
  } else if (slot >= 0) {
    c->slot = -1;
    if (--heap_size > slot) settle(heap[heap_size], slot);
  }
}

/* ---- One run ---- */

static void run(int number, uint64_t seed, long budget, long every) {
  Rng seeder = seed * 1000003 + number, rng = next(&seeder), test_rng = next(&seeder);
  memset(q, 0, n_states * n_actions * sizeof *q);
  memset(samples, 0, n_states * n_actions * sizeof *samples);
  forget_candidates();

  State s = start();
  double fresh_rho = when == IN_TROUBLE ? mu : 0, rho = fresh_rho, largest_fall = 0, largest_rise = 0;
  long actions = 0, relocations = 0, episodes = 1;
  int action = explore(s.id, &rng);
  for (long checkpoint = every; checkpoint <= budget;) {
    State from = s;
    double reward, *entry = q + s.id * n_actions + action, before = *entry;
    int done = step(&s, action, &rng, &reward), relocated = 0;
    double delta = alpha * (reward + (done ? 0 : discount * value(s.id)) - before);
    *entry += delta;
    actions++;
    if (when != NEVER) {
      record_visit(&from, action, actions);
      if (delta > largest_rise) largest_rise = delta;
      if (-delta > largest_fall) largest_fall = -delta;
    }

    if (done) {
      s = start(), rho = fresh_rho, episodes++;
      forget_candidates();
    } else if (when != NEVER) {
      relocated = heap_size && uniform(&rng) < rho / (cost + 1);
      if (when == BORED)
        rho = delta == 0 ? 0.5 : 0.5 * exp(-phi * fabs(delta) / (delta < 0 ? largest_fall : largest_rise));
      else if (relocated)
        rho = mu;
      else {
        rho += nu * ((literal ? *entry : before) - value(s.id));
        rho = rho > 0.9 ? 0.9 : rho < 0 && !literal ? 0 : rho;
      }
      if (relocated) {
        s = candidates[heap[0]].state, relocations++;
        if (!literal) forget_candidates();
      }
    }
    action = relocated ? greedy(s.id, &rng) : explore(s.id, &rng);

    for (; checkpoint <= budget && actions + cost * (relocations + episodes) >= checkpoint; checkpoint += every)
      printf("%d,%ld,%.2f,%ld,%ld,%ld\n", number, checkpoint, test(&test_rng), actions, relocations, episodes);
  }
}

static char **arguments;

static const char *word(const char *name, const char *fallback) {
  size_t n = strlen(name);
  for (char **a = arguments; *a; a++)
    if (!strncmp(*a, name, n) && (*a)[n] == '=') return *a + n + 1;
  return fallback;
}
static double number(const char *name, const char *fallback) { return atof(word(name, fallback)); }

int main(int argc, char **argv) {
  arguments = argv + (argc > 0);
  bicycle = !strcmp(word("domain", "maze"), "bicycle");
  const char *trigger = word("when", "never");
  when = !strcmp(trigger, "in_trouble") ? IN_TROUBLE : !strcmp(trigger, "bored") ? BORED : NEVER;
  literal = !strcmp(word("reading", when == BORED ? "literal" : "fitted"), "literal");
  cost = number("cost", "0"), mu = number("mu", "0.1"), nu = number("nu", "0.1"), phi = number("phi", "25");
  alpha = number("alpha", bicycle ? "0.2" : "0.7"), discount = number("gamma", bicycle ? "0.999" : "1");
  epsilon = number("epsilon", "0.1"), success = number("success", "0.9");
  size = number("size", "50"), half_lane = number("lane_width", "4") / 2;
  test_episodes = number("episodes", "30"), test_steps = number("max_steps", "2000");

  n_states = bicycle ? 3456 * 6 : size * size, n_actions = bicycle ? 9 : 4;
  q = malloc(n_states * n_actions * sizeof *q), samples = malloc(n_states * n_actions * sizeof *samples);
  candidates = malloc(n_states * sizeof *candidates), heap = malloc(n_states * sizeof *heap);
  neighbour = malloc(n_states * sizeof *neighbour);
  for (int i = 0; i < n_states; i++) {
    int x = i % size, y = i / size;
    int moves[4] = {y ? i - size : i, y < size - 1 ? i + size : i, x ? i - 1 : i, x < size - 1 ? i + 1 : i};
    memcpy(neighbour[i], moves, sizeof moves);
    candidates[i].slot = -1;
  }
  for (int df = 1; df < 4096; df++) t_table[df] = t_critical(df);

  puts("run,step,performance,actions,relocations,episodes");
  for (int i = 0; i < number("runs", "1"); i++)
    run(i, number("seed", "0"), number("steps", bicycle ? "1e6" : "2e6"), number("every", "500"));
  fprintf(stderr, "cpu_seconds %.3f\n", (double)clock() / CLOCKS_PER_SEC);
}
