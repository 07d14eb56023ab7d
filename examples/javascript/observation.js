// Fridge Feast's observation and action mask, from a view and the published layout. It runs in browsers and in Node.

const count = (list, item) => list.filter((other) => other === item).length;
const oneHot = (list, item) => list.map((other) => other === item);
const sum = (list) => list.reduce((total, value) => total + value, 0);

export function encode(view, layout) {
  const { cards } = layout;
  const [ingredients, recipes, goals] = [cards.ingredients, cards.recipes, cards.goals].map((set) => set.map((card) => card.name));
  const recipe = (name) => cards.recipes[recipes.indexOf(name)];
  const isCondiment = (name) => cards.ingredients[ingredients.indexOf(name)].condiment;
  const counts = (pile) => ingredients.map((name) => count(pile, name));

  // Seats are counted clockwise from the observer.
  const seats = view.players.map((_, place) => (view.seat + place) % view.players.length);
  const players = seats.map((seat) => view.players[seat]);
  const [me] = players;
  const hand = (player) => [...player.fresh, ...player.spoiled];
  const lead = (values) => values.map((value, place) => value - Math.max(...values.filter((_, other) => other !== place)));
  const inReach = [...view.public_recipes, me.private_recipe];
  const phase = view.player === view.seat ? view.phase : null;

  /** Each need of a recipe, with which copy of its ingredient it is, and whether the player lacks that copy. */
  const needs = (name, player) =>
    (recipe(name)?.needs ?? []).map((need, index, all) => {
      const copy = count(all.slice(0, index + 1), need);
      return { name: need, copy, lacks: count(hand(player), need) < copy };
    });
  const lacking = (name, player) => needs(name, player).filter((need) => need.lacks).map((need) => need.name);

  // The fridge: for each cell, the cell that taking it would leave alone, and what that would harm.
  const cells = view.fridge.flat();
  const inFridge = cells.filter(Boolean).map((card) => card.name);
  const mates = cells.map((card, cell) => cells.flatMap((other, at) => (card && other && at !== cell && at >> 2 === cell >> 2 ? [at] : [])));
  const lone = mates.map((others) => (others.length === 1 ? others[0] : null));
  const canSpoil = (card) => card && !card.spoiled && !isCondiment(card.name);
  const spoils = lone.map((left) => cells.flatMap((card, at) => (left !== null && at % 4 === left % 4 && canSpoil(card) ? [at] : [])));
  const rots = lone.map((left) => (cells[left]?.spoiled ? [left] : []));
  const exposed = cells.map((_, cell) => [...spoils, ...rots].flat().includes(cell));
  const holding = (names) => cells.map((card) => names.includes(card?.name));
  const harms = (names) => [spoils, rots].map((harmed) => harmed.map((others) => others.some((at) => names.includes(cells[at].name))));

  const prospects = players.map((player) => inReach.slice(0, player === me ? 3 : 2).map((name) => ({ name, player, lacks: lacking(name, player) })));
  const wanted = (some) => some.flat().flatMap(({ lacks }) => lacks);
  const finishing = (some) => wanted(some.flat().filter(({ lacks }) => lacks.length === 1));
  const onlySpoiled = (name) => inFridge.includes(name) && cells.every((card) => card?.name !== name || card.spoiled);

  const done = (player) => player.completed.map((card) => card.name);
  const seen = [...view.recipe_discard, ...inReach, ...players.flatMap(done)];
  const unseen = recipes.filter((name) => !seen.includes(name));
  const inSight = [...inFridge, ...view.ingredient_discard, ...players.flatMap((player) => [...hand(player), ...player.spoiled_used])];
  const inDeck = cards.ingredients.map((card) => card.copies - count(inSight, card.name));
  const scores = players.map((player) => sum(done(player).map((name) => recipe(name).points)) - player.spoiled_used.length);
  const chefLeads = lead(players.map((player) => player.spoiled_used.length));
  const holdsRecipe = players.map((player) => (player === me ? me.private_recipe !== null : (player.has_private_recipe ?? true)));
  const holdsGoal = players.map((player) => (player === me ? Boolean(me.goal) : (player.has_goal ?? layout.options.goal_cards)));

  const goal = cards.goals[goals.indexOf(me.goal)];
  const helpsGoal = (name, isPrivate) =>
    Boolean(goal && name) && ["recipes", isPrivate ? "private" : "public"].includes(goal.count) && (!goal.tag || recipe(name).tags.includes(goal.tag));
  const progress = goal?.count === "spoiled" ? me.spoiled_used.length : me.completed.filter((card) => helpsGoal(card.name, card.private)).length;
  const isMet = goal && progress >= (goal.at_least ?? 0) && progress <= (goal.at_most ?? Infinity);
  const longest = Math.max(...cards.recipes.map((card) => card.needs.length));

  const parts = {
    phase: oneHot(["act", "cook", "choose"], phase),
    to_move: oneHot(seats, view.player),
    first_player: oneHot(seats, view.first_player),
    ending: [], // A game that is over needs no move.
    forfeiter: [],
    round: [view.round],
    cooked_this_round: [view.cooked_this_round],
    cooking: view.choice ? oneHot(inReach, view.choice.recipe) : [],
    choices: ["fresh", "spoiled"].map((side) => Array.from({ length: longest }, (_, need) => view.choice?.sides[need] === side)),
    has_secret: [holdsRecipe, holdsGoal],
    recipes: inReach.map((name) => oneHot(recipes, name)),
    goals: oneHot(goals, me.goal),
    recipe_discard: recipes.map((name) => view.recipe_discard.includes(name)),
    completed: players.map((player) => recipes.map((name) => done(player).includes(name))),
    completed_privately: recipes.map((name) => players.some((player) => player.completed.some((card) => card.name === name && card.private))),
    top_card: oneHot(ingredients, view.top_card),
    discard: counts(view.ingredient_discard),
    fresh: players.map((player) => counts(player.fresh)),
    spoiled: players.map((player) => counts(player.spoiled)),
    spoiled_used: players.map((player) => counts(player.spoiled_used)),
    in_deck: inDeck,
    in_fridge: counts(inFridge),
    last_round: [players.some((player) => player.completed.length >= 5)],
    recipes_done: players.map((player) => [1, 2, 3, 4, 5].map((least) => player.completed.length >= least)),
    sizes: [sum(inDeck), view.ingredient_discard.length, unseen.length - sum(holdsRecipe.slice(1)), inFridge.length],
    short_rows: [2, 3].map((size) => view.fridge.filter((row) => row.filter(Boolean).length === size).length),
    score: scores,
    lead: lead(scores),
    chef_lead: chefLeads,
    is_chef: chefLeads.map((value) => value > 0),
    hand_size: players.map((player) => hand(player).length),
    near_recipes: players.map((player) => [0, 1, 2].map((most) => unseen.filter((name) => lacking(name, player).length <= most).length)),
    goal_progress: [progress, Math.max((goal?.at_least ?? 0) - progress, 0), Math.max((goal?.at_most ?? 0) - progress, 0)],
    goal_points: [goal?.points ?? 0, isMet ? goal.points : 0],
    recipe_points: inReach.map((name) => recipe(name)?.points ?? 0),
    recipe_counts: inReach.map((name, slot) => helpsGoal(name, slot === 2)),
    prospect_cards: prospects.flat().map(({ name, player, lacks }) => [
      lacks.length,
      ...[0, 1].map((copies) => lacks.filter((need) => count(inFridge, need) === copies).length),
      needs(name, player).filter((need) => (need.lacks ? onlySpoiled(need.name) : count(player.fresh, need.name) < need.copy)).length,
    ]),
    prospect_flags: prospects.flat().map(({ name, lacks }) => [
      oneHot([0, 1, 2], name && lacks.length),
      lacks.includes(view.top_card),
      holding(lacks).some((isWanted, cell) => isWanted && exposed[cell]),
    ]),
    fridge: ingredients.map((name) => holding([name])),
    cell_card: [
      cells.map((card) => Boolean(card?.spoiled)),
      holding(ingredients.filter(isCondiment)),
      holding(inFridge.filter((name) => count(inFridge, name) === 1)),
      holding(hand(me)),
      [1, 2].map((others) => mates.map((row) => row.length === others)),
      rots.map((harmed) => harmed.length),
      exposed,
    ],
    cell_advances: [[...prospects[0], ...prospects[1]].map(({ lacks }) => holding(lacks)), holding(wanted(prospects.slice(2)))],
    cell_completes: [prospects[0], prospects[1], prospects.slice(2)].map((some) => holding(finishing(some))),
    cell_harms: [harms(wanted(prospects[0])), harms(wanted(prospects.slice(1)))],
  };

  const observation = new Float32Array(layout.size);
  for (const { name, offset, scale } of layout.parts) observation.set(parts[name].flat(Infinity).map((value) => value * scale), offset);
  const canCook = inReach.map((name) => phase === "cook" && name !== null && lacking(name, me).length === 0);
  const takes = cells.map((card) => phase === "act" && card !== null);
  const mask = Int8Array.from([...takes, phase === "act", ...canCook, phase === "cook", phase === "choose", phase === "choose"]);
  return { observation, mask };
}
