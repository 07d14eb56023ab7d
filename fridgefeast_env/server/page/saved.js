// The list of the games in which this browser holds a seat.
import { confirmForget } from "./dialogs.js";
import { $, button, el, fill } from "./dom.js";
import { forgetSeat, savedSeats } from "./seats.js";
import { listed, seatNames } from "./words.js";

export function listSavedGames(open) {
  const rows = savedSeats().map((seat) => {
    const rivals = seatNames(seat.players, seat.seat).filter((_, other) => other !== seat.seat);
    const when = new Date(seat.opened).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" });
    const forget = async () => {
      if (await confirmForget()) forgetSeat(seat);
      listSavedGames(open);
    };
    return el(
      "li",
      el("div", el("strong", seat.title), ` against ${listed(rivals)}`, el("p.faint", when)),
      button("open", "Open", () => open(seat)),
      button("forget", "Forget", forget),
    );
  });
  fill($("saved-list"), rows);
  $("saved").hidden = rows.length === 0;
}
