/** The public names of the package. `docs/frontends.md` is the guide, and each game's page explains its view. */

/**
 * Load a policy file as a bot.
 * @param model The file's bytes or URL, or in Node its path.
 * @param layout The parsed `layout.json` that `fridgefeast layout` wrote, or the reply of `GET /v1/layout`.
 * @throws {RangeError} If the policy is for another game, number of players or card set.
 */
export function loadBot(
  model: string | URL | Uint8Array | ArrayBuffer,
  layout: Layout,
  options?: BotOptions,
): Promise<Bot>;

/**
 * Check a view, and build the network's two inputs from it. A seat that is waiting has no legal action.
 * @throws {ViewError}
 */
export function encode(view: View, layout: Layout): Encoded;

/** A view that no move can be given for. The message names the key and the cause. */
export class ViewError extends Error {}

export interface BotOptions {
  /** From 0 to 1: the share of moves that are the network's own. The rest are random. The default is 1. */
  skill?: number;
  /** Take the best move, and do not sample one. The default is what the policy file asks for. */
  deterministic?: boolean;
  /** Gives numbers from 0 up to 1. Pass a seeded generator to make the moves repeatable. */
  random?: () => number;
  /** Play a policy that learned other cards of the same sizes, with a warning. The default is to refuse it. */
  allowOtherCards?: boolean;
}

/** Each method rejects with a `ViewError` if the view is damaged, or its seat is not to move. */
export interface Bot {
  /** Choose a move, and give its action number. A policy with memory plays as on its first move. */
  act(view: View): Promise<number>;
  /** The same, with the details. For a policy with memory, pass the `memory` of this seat's last decision. */
  decide(view: View, memory?: Memory | null): Promise<Decision>;
  /** The network's logits, by action. They are -1e9 for illegal actions. */
  logits(view: View): Promise<number[]>;
  /** Free the network's memory, which is not garbage collected. The bot cannot play after this. */
  release(): Promise<void>;
}

/** What a policy remembers of one seat's game. */
export type Memory = Float32Array | readonly number[];

export interface Decision {
  action: number;
  /** Every legal move, with the chance that it had of being chosen. */
  moves: { action: number; probability: number }[];
  /** The reward that the network expects, or null if it has no value output. */
  value: number | null;
  /** What was assumed where the view was incomplete, as sentences. */
  assumed: string[];
  /** A sentence for each option of the game that differs from those that the policy learned. */
  warnings: string[];
  /** The memory for this seat's next decision, or null if the policy has none. */
  memory: Float32Array | null;
}

export interface Encoded {
  observation: Float32Array;
  mask: Int8Array;
  assumed: string[];
}

export type View = FridgeFeastView | LocalFoodsView;

export interface SharedView<Options> {
  first_player: number;
  /** The seat to move. */
  player: number;
  /** Whose view this is. */
  seat: number;
  format?: number;
  /** Any option that is left out is the layout's. */
  options?: Partial<Options>;
  /** If it is given, it must be the layout's card set. */
  cards?: object | null;
  end_reason?: string | null;
  forfeiter?: number | null;
  /** If it is given, the bot chooses among these. */
  legal_actions?: number[];
  /** These two follow from the rest, and are not read. */
  scores?: number[];
  ranks?: number[];
}

export interface SharedOptions {
  num_players: number;
  first_player: number | "random";
}

export interface FridgeFeastOptions extends SharedOptions {
  goal_cards: boolean;
  creative_chef: boolean;
  max_rounds: number;
}

export interface FridgeFeastView extends SharedView<FridgeFeastOptions> {
  game: "fridge_feast";
  round: number;
  phase: "act" | "cook" | "choose" | "over";
  /** Null or left out, as for the discard piles and `spoiled_used`, if your engine does not track it. */
  cooked_this_round?: boolean | null;
  /** In the phase "choose": the recipe half cooked, and the side used for each of its needs so far. */
  choice?: { recipe: string; sides?: ("fresh" | "spoiled")[] } | null;
  /** Four rows of four cells. */
  fridge: ({ name: string; spoiled?: boolean } | null)[][];
  public_recipes: (string | null)[];
  top_card?: string | null;
  ingredient_discard?: string[] | null;
  recipe_discard?: string[] | null;
  ingredient_deck_size?: number | null;
  recipe_deck_size?: number | null;
  players: FridgeFeastPlayer[];
}

export interface FridgeFeastPlayer {
  fresh: string[];
  spoiled: string[];
  completed: { name: string; private?: boolean }[];
  spoiled_used?: string[] | null;
  /** These two are the seat's own. Its entry must have `private_recipe`. */
  private_recipe?: string | null;
  goal?: string | null;
  /** These two are read for the other seats, and are true by default. */
  has_private_recipe?: boolean;
  has_goal?: boolean;
}

export interface LocalFoodsOptions extends SharedOptions {
  days: number;
  /** Left out if it is off. A view's `first_player` is still the seat that opened day 1. */
  rotate_first_player?: boolean;
}

export type Store = "market" | "grocery" | "super_center";

export interface LocalFoodsView extends SharedView<LocalFoodsOptions> {
  game: "local_foods";
  day: number;
  phase: "house" | "first_meal" | "travel" | "shop" | "second_meal" | "over";
  hungry_morning?: boolean;
  /** In the phase "shop". `bike_room` is null for a car. */
  trip?: { store: Store; bike_room?: number | null } | null;
  meal?: Partial<Meal> | null;
  /** Each store's stock, by food. */
  stores: Record<Store, Record<string, number>>;
  players: LocalFoodsPlayer[];
}

/** The meal in hand. Its cards have left the pantry. */
export interface Meal {
  items: number;
  points: number;
  recipe: string | null;
  recipe_items: number;
  recipe_points: number;
  lone_food: string | null;
}

export interface LocalFoodsPlayer {
  house: string | null;
  money: number;
  points: number;
  hungry_days?: number;
  pantry: Partial<Record<Store, Record<string, number>>>;
}

/** What `fridgefeast layout` writes. */
export type Layout = FridgeFeastLayout | LocalFoodsLayout;

export interface SharedLayout {
  format: number;
  game_version: number;
  /** What a policy file for this layout has in its metadata. A layout from release 0.1 has none. */
  digests?: { cards: string; layout: string };
  /** The length of the observation. */
  size: number;
  parts: { name: string; offset: number; shape: number[]; scale: number; meaning: string }[];
  /** What each action number means. */
  actions: string[];
  view_schema: object;
  policy?: { deterministic: boolean; memory: number[] | null; options?: Record<string, unknown> };
  samples?: { view: View; observation: number[]; action_mask: number[]; logits: number[] }[];
}

export interface FridgeFeastLayout extends SharedLayout {
  game: "fridge_feast";
  options: FridgeFeastOptions;
  cards: FridgeFeastCards;
}

export interface FridgeFeastCards {
  name: string;
  ingredients: { name: string; copies: number; condiment: boolean }[];
  recipes: { name: string; points: number; needs: string[]; tags: string[] }[];
  goals: {
    name: string;
    points: number;
    count: "recipes" | "private" | "public" | "spoiled";
    tag: string | null;
    at_least: number | null;
    at_most: number | null;
  }[];
}

export interface LocalFoodsLayout extends SharedLayout {
  game: "local_foods";
  options: LocalFoodsOptions;
  cards: LocalFoodsCards;
}

export interface LocalFoodsCards {
  name: string;
  foods: ({ name: string; instant: boolean } & Record<Store, { price: number; origin: string } | null>)[];
  recipes: { name: string; needs: string[] }[];
  /** Each house's fare to each store. */
  houses: ({ name: string } & Record<Store, number>)[];
}
