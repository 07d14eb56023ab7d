"""The observation in plain Python, from a view and the cards. It shares no code with the tuned writer."""

from collections import Counter

from tests.games.turn import at_least, leads, one_hot, seats_from, turn_parts

CELLS = range(16)


class Reference:
    def __init__(self, view, cards):
        self.view = view
        self.ingredients = [card.name for card in cards.ingredients]
        self.copies = {card.name: card.copies for card in cards.ingredients}
        self.condiments = {card.name for card in cards.ingredients if card.condiment}
        self.recipes = {recipe.name: recipe for recipe in cards.recipes}
        self.goals = {goal.name: goal for goal in cards.goals}
        self.players = [view["players"][seat] for seat in seats_from(view)]
        self.own = self.players[0]
        self.in_reach = [*view["public_recipes"], self.own["private_recipe"]]
        cells = [card for row in view["fridge"] for card in row]
        self.fridge = {cell: card["name"] for cell, card in enumerate(cells) if card}
        self.spoiled_cells = {cell for cell, card in enumerate(cells) if card and card["spoiled"]}
        self.in_fridge = Counter(self.fridge.values())

    def parts(self):
        """Each part's whole numbers, by name."""
        return self.move() | self.cards() | self.standings() | self.goal() | self.prospects() | self.cells()

    def move(self):
        view = self.view
        phase = view["phase"] if view["player"] == view["seat"] else None
        choice = view["choice"]
        longest = max(len(recipe.needs) for recipe in self.recipes.values())
        sides = (choice["sides"] if choice else []) + [None] * longest
        return {
            "phase": one_hot(phase, ["act", "cook", "choose"]),
            **turn_parts(view, ["forfeit", "recipes", "bare_fridge", "round_limit"]),
            "round": [view["round"]],
            "cooked_this_round": [view["cooked_this_round"]],
            "cooking": one_hot(choice["recipe"], self.in_reach) if choice else [0, 0, 0],
            "choices": [one_hot(side, sides[:longest]) for side in ("fresh", "spoiled")],
        }

    def counts(self, pile):
        return [pile.count(name) for name in self.ingredients]

    def marks(self, recipes):
        return [name in recipes for name in self.recipes]

    def cards(self):
        view = self.view
        players = self.players
        completed = [recipe for player in players for recipe in player["completed"]]
        seen = Counter(view["ingredient_discard"]) + self.in_fridge
        for player in players:
            seen.update(player["fresh"] + player["spoiled"] + player["spoiled_used"])
        return {
            "has_secret": [[player[key] for player in players] for key in ("has_private_recipe", "has_goal")],
            "recipes": [one_hot(name, self.recipes) for name in self.in_reach],
            "goals": [one_hot(player.get("goal"), self.goals) for player in players],
            "recipe_discard": self.marks(view["recipe_discard"]),
            "completed": [self.marks([recipe["name"] for recipe in player["completed"]]) for player in players],
            "completed_privately": self.marks([recipe["name"] for recipe in completed if recipe["private"]]),
            "top_card": one_hot(view["top_card"], self.ingredients),
            "discard": self.counts(view["ingredient_discard"]),
            "fresh": [self.counts(player["fresh"]) for player in players],
            "spoiled": [self.counts(player["spoiled"]) for player in players],
            "spoiled_used": [self.counts(player["spoiled_used"]) for player in players],
            "in_deck": [self.copies[name] - seen[name] for name in self.ingredients],
            "in_fridge": [self.in_fridge[name] for name in self.ingredients],
        }

    def needs(self, recipe):
        return Counter(self.recipes[recipe].needs if recipe else [])

    def lacking(self, player, recipe):
        """The cards that a player lacks for a recipe, with repeats."""
        return list((self.needs(recipe) - Counter(player["fresh"] + player["spoiled"])).elements())

    def row_size(self, cell):
        return sum(other // 4 == cell // 4 for other in self.fridge)

    def standings(self):
        view = self.view
        players = self.players
        done = [len(player["completed"]) for player in players]
        scores = [view["scores"][seat] for seat in seats_from(view)]
        chef_leads = leads([len(player["spoiled_used"]) for player in players])
        row_sizes = [self.row_size(cell) for cell in (0, 4, 8, 12)]
        completed = [recipe["name"] for player in players for recipe in player["completed"]]
        unseen = self.recipes.keys() - {*self.in_reach, *view["recipe_discard"], *completed}
        shortages = [[len(self.lacking(player, recipe)) for recipe in unseen] for player in players]
        piles = [view["ingredient_deck_size"], len(view["ingredient_discard"]), view["recipe_deck_size"]]
        return {
            "last_round": [max(done) >= 5],
            "recipes_done": [at_least(count, 5) for count in done],
            "sizes": [*piles, len(self.fridge)],
            "short_rows": [row_sizes.count(2), row_sizes.count(3)],
            "score": scores,
            "lead": leads(scores),
            "chef_lead": chef_leads,
            "is_chef": [lead > 0 for lead in chef_leads],
            "hand_size": [len(player["fresh"] + player["spoiled"]) for player in players],
            "near_recipes": [[sum(short <= most for short in row) for most in (0, 1, 2)] for row in shortages],
        }

    def is_counted(self, goal, recipe, private):
        if goal is None or recipe is None:
            return False
        is_right_kind = goal.count in ("recipes", "private" if private else "public")
        return is_right_kind and self.recipes[recipe].has_tag(goal.tag)

    def goal(self):
        goal = self.goals.get(self.own["goal"])
        parts = {
            "goal_progress": [0, 0, 0],
            "goal_points": [0, 0],
            "recipe_points": [self.recipes[name].points if name else 0 for name in self.in_reach],
            "recipe_counts": [self.is_counted(goal, name, slot == 2) for slot, name in enumerate(self.in_reach)],
        }
        if goal:
            count = sum(self.is_counted(goal, recipe["name"], recipe["private"]) for recipe in self.own["completed"])
            if goal.count == "spoiled":
                count = len(self.own["spoiled_used"])
            shortfall = max((goal.at_least or 0) - count, 0)
            room = 0 if goal.at_most is None else goal.at_most - count
            parts["goal_progress"] = [count, shortfall, max(room, 0)]
            parts["goal_points"] = [goal.points, goal.points if shortfall == 0 and room >= 0 else 0]
        return parts

    def harm(self, cell):
        """The cells that taking this one would spoil, and those that it would rot."""
        rest = [other for other in self.fridge if other // 4 == cell // 4 and other != cell]
        if cell not in self.fridge or len(rest) != 1:
            return set(), set()
        column = {other for other, name in self.fridge.items() if other % 4 == rest[0] % 4}
        fresh = {other for other in column - self.spoiled_cells if self.fridge[other] not in self.condiments}
        return fresh, set(rest) & self.spoiled_cells

    def exposed(self):
        return {harmed for cell in CELLS for cells in self.harm(cell) for harmed in cells}

    def cells_with(self, names):
        return {cell for cell, name in self.fridge.items() if name in names}

    def prospects(self):
        in_reach = [(self.own, recipe) for recipe in self.in_reach]
        in_reach += [(player, recipe) for player in self.players[1:] for recipe in self.view["public_recipes"]]
        exposed = self.exposed()
        cards = []
        flags = []
        for player, recipe in in_reach:
            lacking = self.lacking(player, recipe)
            supplies = [self.in_fridge[name] for name in lacking]
            held = self.needs(recipe) - Counter(lacking)
            stale = (held - Counter(player["fresh"])).total()
            stale += sum(set() < self.cells_with([name]) <= self.spoiled_cells for name in lacking)
            cards.append([len(lacking), supplies.count(0), supplies.count(1), stale])
            nearness = one_hot(len(lacking) if recipe else None, [0, 1, 2])
            flags.append([*nearness, self.view["top_card"] in lacking, bool(self.cells_with(lacking) & exposed)])
        return {"prospect_cards": cards, "prospect_flags": flags}

    def advancing(self, players, recipes, last_card=False):
        """The cells with a card that one of the players lacks for one of the recipes."""
        shortages = [self.lacking(player, recipe) for player in players for recipe in recipes]
        return self.cells_with([name for names in shortages if len(names) == 1 or not last_card for name in names])

    def cells(self):
        own, following, later = self.players[:1], self.players[1:2], self.players[2:]
        public = self.view["public_recipes"]
        harms = [self.harm(cell) for cell in CELLS]
        harmful = []
        for wanted in (self.advancing(own, self.in_reach), self.advancing(following + later, public)):
            harmful.append({cell for cell, (spoiled, _) in enumerate(harms) if spoiled & wanted})
            harmful.append({cell for cell, (_, rotted) in enumerate(harms) if rotted & wanted})
        rows = {
            "fridge": [self.cells_with([name]) for name in self.ingredients],
            "cell_card": [
                self.spoiled_cells,
                self.cells_with(self.condiments),
                self.cells_with([name for name, count in self.in_fridge.items() if count == 1]),
                self.cells_with(self.own["fresh"] + self.own["spoiled"]),
                {cell for cell in self.fridge if self.row_size(cell) == 2},
                {cell for cell in self.fridge if self.row_size(cell) == 3},
                {cell for cell, (_, rotted) in enumerate(harms) if rotted},
                self.exposed(),
            ],
            "cell_advances": [
                *(self.advancing(own, [recipe]) for recipe in self.in_reach),
                *(self.advancing(following, [recipe]) for recipe in public),
                self.advancing(later, public),
            ],
            "cell_completes": [
                self.advancing(own, self.in_reach, last_card=True),
                self.advancing(following, public, last_card=True),
                self.advancing(later, public, last_card=True),
            ],
            "cell_harms": harmful,
        }
        return {name: [[cell in row for cell in CELLS] for row in part] for name, part in rows.items()}
