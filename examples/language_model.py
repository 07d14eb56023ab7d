"""A small language model plays against `random`, on the CPU. It needs `pip install transformers torch`.

python examples/language_model.py --moves 5
"""

import argparse
import os

os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")

from transformers import AutoModelForCausalLM, AutoTokenizer

from fridgefeast_env import TextBot, load_game, load_policy

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
REPLY_START = "Move:"  # A model this small keeps to the format only if its reply is begun for it.


def local_model(name):
    """A function from chat messages to the model's reply."""
    tokenizer = AutoTokenizer.from_pretrained(name)
    model = AutoModelForCausalLM.from_pretrained(name).float()

    def complete(messages):
        prompt = tokenizer.apply_chat_template(messages, add_generation_prompt=True, tokenize=False) + REPLY_START
        inputs = tokenizer(prompt, return_tensors="pt", add_special_tokens=False)
        tokens = model.generate(**inputs, max_new_tokens=4, do_sample=False)
        new = tokenizer.decode(tokens[0, inputs["input_ids"].shape[1] :], skip_special_tokens=True)
        return REPLY_START + new.partition("\n")[0]

    return complete


def play(bot, game_name, moves):
    """Play the bot in seat 0, until it has made this many moves or the game is over."""
    game = load_game(game_name).new_game(seed=1)
    opponent = load_policy("random", game_name, seed=1)
    while not game.is_over and bot.moves < moves:
        action = bot.act(game.view(0)) if game.player == 0 else opponent.act(game.observe(1))
        print(f"player {game.player}: {game.describe(action)}")
        game.step(action)
    print(f"The scores are {game.scores()}. {bot.random_moves} of the model's {bot.moves} moves were random.")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", default=MODEL, help="a chat model's name on the Hugging Face Hub, or its folder")
    parser.add_argument("--game", default="fridge_feast")
    parser.add_argument("--moves", type=int, default=10)
    arguments = parser.parse_args()
    play(TextBot(local_model(arguments.model)), arguments.game, arguments.moves)
