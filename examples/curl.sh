#!/bin/sh
# Play one move of a hosted game with curl, on the bot's advice:  sh examples/curl.sh [SERVER]
set -eu
server=${1:-http://127.0.0.1:8000}
field() { python3 -c "import json, sys; print(json.dumps(json.load(sys.stdin)$1).strip('\"'))"; }

created=$(curl -fsS "$server/v1/games" -d '{"game": "fridge_feast", "players": ["human", "strong"]}')
game="$server/v1/games/$(printf %s "$created" | field "['id']")"
token="X-Seat-Token: $(printf %s "$created" | field "['tokens']['0']")"

board=$(curl -fsS "$game" -H "$token")
view=$(printf %s "$board" | field "['view']")
turn=$(printf %s "$board" | field "['turn']")
action=$(curl -fsS "$server/v1/act" -d "{\"policy\": \"strong\", \"view\": $view}" | field "['action']")
# With the board's turn, a move that is sent twice is played once.
curl -fsS "$game/moves" -H "$token" -d "{\"action\": $action, \"turn\": $turn}" | field "['events'][0]['text']"
