"""What both games' reference observations share."""


def one_hot(chosen, choices):
    return [choice == chosen for choice in choices]


def at_least(count, steps):
    return [count >= step for step in range(1, steps + 1)]


def leads(values):
    """Each value less the greatest of the others."""
    return [value - max(values[:index] + values[index + 1 :]) for index, value in enumerate(values)]


def seats_from(view):
    count = len(view["players"])
    return [(view["seat"] + place) % count for place in range(count)]


def turn_parts(view, endings):
    seats = seats_from(view)
    return {
        "to_move": one_hot(None if view["end_reason"] else view["player"], seats),
        "first_player": one_hot(view["first_player"], seats),
        "ending": one_hot(view["end_reason"], endings),
        "forfeiter": one_hot(view["forfeiter"], seats),
    }
