"""Prints outcomes as one Markdown table."""

import statistics

HEADING = ["Case", "Through", "Winnow", "Fastest peer", "Its time", "Peer / Winnow"]
HEADING += ["Winnow / floor", "Also, with the peer's in brackets"]
ALIGNMENT = ["---", "---", "--:", "---", "--:", "--:", "--:", "---"]


def figure(value):
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"


def print_row(cells):
    print("|", " | ".join(cells), "|", flush=True)


def print_table(heading, rows, alignment=None):
    print()
    for row in [heading, alignment or ["---"] + ["--:"] * (len(heading) - 1), *rows]:
        print_row(row)


def duration(seconds):
    unit, name = (1e-6, "µs") if seconds < 1e-3 else (1e-3, "ms") if seconds < 1 else (1, "s")
    return f"{figure(seconds / unit)} {name}"


def ratio(value):
    return f"{value:.{2 if value < 1 else 1}f}" if value < 100 else figure(value)


def fastest_peer(outcome):
    return min(outcome.peers, key=lambda name: outcome.peers[name].seconds)


def gain(outcome):
    return outcome.peers[fastest_peer(outcome)].seconds / outcome.ours.seconds


def cells(outcome):
    ours, peer, others = outcome.ours, ["", "", ""], {}
    if outcome.peers:
        name = fastest_peer(outcome)
        peer = [name, duration(outcome.peers[name].seconds), ratio(gain(outcome))]
        others = outcome.peers[name].figures
    figures = ", ".join(
        name
        + f" {ours.figures.get(name, '')}".rstrip()
        + f" ({others.get(name)})" * (name in others)
        for name in ours.figures or others
    )
    floor = ratio(ours.seconds / outcome.floor) if outcome.floor else ""
    contest = outcome.contest
    return [contest.name, contest.interface, duration(ours.seconds), *peer, floor, figures]


def print_summary(gains):
    """`gains` has, for each suite and interface, each case's ratio to its fastest peer."""
    print()
    for suite, cases in gains.items():
        worst = min(cases, key=cases.get)
        mean = ratio(statistics.geometric_mean(cases.values()))
        print(
            f"- {suite}: {mean}x as a geometric mean; at worst {ratio(cases[worst])}x, on {worst}"
        )
