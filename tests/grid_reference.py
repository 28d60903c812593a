"""The manual's order of a step in plain Python, sharing no code with the product, and random maps to try it on."""

import random
from collections import defaultdict
from typing import NamedTuple

from reloclab import GridWorld

MOVES = [(0, -1), (1, 0), (0, 1), (-1, 0)]


class Moment(NamedTuple):
    at: tuple
    items: frozenset = frozenset()
    spent: frozenset = frozenset()
    boxes: frozenset = frozenset()
    memory: str = "none"


class Reference:
    def __init__(self, world):
        document = world.to_document()
        self.rules = document["rules"]
        self.kinds = {"#": {"blocks": True}, "S": {"start": True}, **document.get("tile", {})}
        rows = document["tiles"].split()
        self.symbols = {(x, y): symbol for y, row in enumerate(rows) for x, symbol in enumerate(row)}

    def kind(self, at):
        return self.kinds.get(self.symbols[at], {})

    def starts(self):
        open_cells = [at for at in self.symbols if not self.kind(at).get("blocks")]
        boxes = frozenset(at for at in open_cells if self.kind(at).get("box"))
        return [Moment(at, boxes=boxes) for at in open_cells if self.kind(at).get("start") and at not in boxes]

    def wall(self, at, items):
        return at not in self.symbols or self.kind(at).get("blocks") or self.kind(at).get("needs") not in {None, *items}

    def outcomes(self, moment, action):
        """The chance of each (next moment or None, mean reward, success)."""
        active = self.rules["active_goals"]
        if active == "random":
            actives = {"none": ["a", "b"], "a": ["b"], "b": ["a"]}[moment.memory]
        found = defaultdict(float)
        for goal in actives if active == "random" else [active]:
            for chance, move, slide in self.slips(moment.at, action):
                results = self.step(moment, move, slide, goal)
                for result in results:
                    found[result] += chance / len(results) / (len(actives) if active == "random" else 1)
        return {result: chance for result, chance in found.items() if chance > 0}

    def slips(self, at, action):
        p, move = self.kind(at).get("slip_probability", self.rules["slip_probability"]), MOVES[action]
        sides = [MOVES[(action + 1) % 4], MOVES[(action + 3) % 4]]
        ways = {
            "random": [(other, None) for other in MOVES],
            "others": [(other, None) for other in MOVES if other != move],
            "sideways": [(side, None) for side in sides],
            "diagonal": [(move, side) for side in sides],
            "stay": [(None, None)],
        }[self.rules["slip"]]
        return [(1 - p, move, None), *((p / len(ways), *way) for way in ways)]

    def step(self, moment, move, slide, active):
        at, items, _, boxes, _ = moment
        began = self.kind(at)
        if began.get("on_exit"):
            return self.take_effect(moment, 0.0, active)
        collided = False
        if move:
            ahead = plus(at, move)
            beyond = plus(ahead, move)
            if self.wall(ahead, items) or (ahead in boxes and (self.wall(beyond, items) or beyond in boxes)):
                collided = True
            else:
                at, boxes = ahead, (boxes - {ahead} | {beyond} if ahead in boxes else boxes)
        if slide and not collided:
            collided = self.wall(plus(at, slide), items) or plus(at, slide) in boxes
            at = at if collided else plus(at, slide)
        dx, dy = began.get("push", (0, 0))
        for way, distance in (((1 if dx > 0 else -1, 0), abs(dx)), ((0, 1 if dy > 0 else -1), abs(dy))):
            while distance and not self.wall(plus(at, way), items) and plus(at, way) not in boxes:
                at, distance = plus(at, way), distance - 1
        reward = self.rules["step_reward"] + self.rules["collision_reward"] * bool(collided)
        if boxes and all(self.kind(box).get("box_target") for box in boxes):
            return [(None, reward + self.rules["goal_a_reward"], True)]
        moment = moment._replace(at=at, boxes=boxes)
        return [(moment, reward, False)] if self.kind(at).get("on_exit") else self.take_effect(moment, reward, active)

    def take_effect(self, moment, reward, active):
        symbol, kind = self.symbols[moment.at], self.kind(moment.at)
        if symbol == "X":
            return [(None, reward + self.rules["punishment_reward"], False)]
        if symbol in "AB" and active in ("both", symbol.lower()):
            return [(None, reward + self.rules[f"goal_{symbol.lower()}_reward"], True)]
        if symbol in "AB" and self.rules["active_goals"] == "random":
            moment = moment._replace(memory=symbol.lower())
        if moment.at not in moment.spent:
            reward += kind.get("reward", 0)
        if "ends" in kind:
            return [(None, reward, kind["ends"] == "goal")]
        if kind.get("once") and (kind.get("reward") or kind.get("sd")):
            moment = moment._replace(spent=moment.spent | {moment.at})
        if "gives" in kind:
            moment = moment._replace(items=moment.items | {kind["gives"]})
        ends_up = [
            at
            for at, symbol in self.symbols.items()
            if symbol == kind.get("sends_to") and at not in moment.boxes and not self.wall(at, moment.items)
        ]
        return [(moment._replace(at=at), reward, False) for at in ends_up or [moment.at]]

    def transitions(self):
        """The outcomes of each action in every moment that can be reached."""
        table, waiting = {}, self.starts()
        while waiting:
            if (moment := waiting.pop()) not in table:
                table[moment] = [self.outcomes(moment, action) for action in range(4)]
                waiting += [result[0] for outcomes in table[moment] for result in outcomes if result[0]]
        return table


def plus(at, move):
    return at[0] + move[0], at[1] + move[1]


def moment_of(world, state):
    situation, y, x = map(int, world.locate_states(state))
    memory, items, spent, boxes, _ = world.situation(situation)
    return Moment((x, y), frozenset(items), frozenset(spent), frozenset(boxes), memory)


def random_world(seed, width=4, height=3, **rules):
    """Each kind has a random mix of behaviours, sensible or not."""
    rng, own = random.Random(seed), "mnopq"
    offers = {
        "reward": (0.5, lambda: rng.choice([-3, -0.5, 0.25, 2])),
        "sd": (0.1, lambda: 1.5),
        "once": (0.2, lambda: True),
        "ends": (0.12, lambda: rng.choice(["goal", "failure"])),
        "sends_to": (0.25, lambda: rng.choice(own + "S.A#z")),
        "on_exit": (0.12, lambda: True),
        "push": (0.25, lambda: [rng.randint(-2, 2), rng.randint(-2, 2)]),
        "slip_probability": (0.2, lambda: rng.choice([0, 0.5, 1])),
        "gives": (0.2, lambda: rng.choice(["red", "blue"])),
        "needs": (0.15, lambda: rng.choice(["red", "blue"])),
        "blocks": (0.04, lambda: True),
        "start": (0.1, lambda: True),
        "box": (0.1, lambda: True),
        "box_target": (0.3, lambda: True),
    }
    tile = {symbol: {key: make() for key, (p, make) in offers.items() if rng.random() < p} for symbol in own}
    cells = ["S", *rng.choices(own + "#ABX.", [2] * 5 + [1, 1, 1, 0.5, 9], k=width * height - 1)]
    rng.shuffle(cells)
    drawn = {
        "gamma": 0.9,
        "collision_reward": -0.7,
        "punishment_reward": -6,
        "goal_a_reward": 5,
        "goal_b_reward": 3,
        "active_goals": rng.choice(["both", "both", "a", "b", "random"]),
        "slip": rng.choice(["random", "sideways", "diagonal", "stay", "others"]),
        "slip_probability": rng.choice([0, 0.3]),
    }
    text = "\n".join("".join(cells[y * width : (y + 1) * width]) for y in range(height))
    return GridWorld.from_text(text, tile=tile, **drawn | rules)
