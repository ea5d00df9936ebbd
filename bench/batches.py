#!/usr/bin/env python3
"""Steps a second of anygame's batches beside pgx's, on one core, with random legal moves.

Both make observations and masks at every step, and start finished games again. It needs the packages anygame and pgx.
"""

import argparse
import os
import statistics
import time
from collections.abc import Callable

# Ours, and pgx's name for the same game.
GAMES = {"tictactoe": "tic_tac_toe", "connectfour": "connect_four", "chess": "chess", "go": "go_9x9"}

Step = Callable[[], object]


def ours(name: str, size: int) -> Step:
    import anygame

    batch = anygame.load(name).batch(size, seed=0)

    def step() -> object:
        return batch.step(batch.sample()), batch.observations, batch.legal, batch.role

    return step


def theirs(name: str, size: int) -> Step:
    """One compiled call draws the moves and takes the step, which is the quickest way that still gives out arrays."""
    import jax
    import pgx
    from pgx.experimental import act_randomly, auto_reset

    env = pgx.make(name)

    def advance(state: pgx.State, key: jax.Array) -> tuple[pgx.State, jax.Array]:
        key, for_moves, for_steps = jax.random.split(key, 3)
        actions = act_randomly(for_moves, state.legal_action_mask)
        return jax.vmap(auto_reset(env.step, env.init))(state, actions, jax.random.split(for_steps, size)), key

    compiled = jax.jit(advance)
    key = jax.random.PRNGKey(0)
    state = jax.jit(jax.vmap(env.init))(jax.random.split(key, size))

    def step() -> object:
        nonlocal state, key
        state, key = compiled(state, key)
        return jax.block_until_ready((state.observation, state.legal_action_mask))

    return step


def rate(step: Step, seconds: float) -> float:
    began = time.perf_counter()
    count = 0
    while time.perf_counter() - began < seconds:
        step()
        count += 1
    return count / (time.perf_counter() - began)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("games", nargs="*", default=list(GAMES), metavar="GAME", help=", ".join(GAMES))
    parser.add_argument("--size", type=int, default=1024)
    parser.add_argument("--seconds", type=float, default=1, help="of each side in each round")
    parser.add_argument("--rounds", type=int, default=5)
    args = parser.parse_args()
    # Before JAX starts its threads.
    os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})
    print("| Game | anygame | pgx | Ratio |\n|---|---|---|---|")
    for name in args.games:
        steps = [ours(name, args.size), theirs(GAMES[name], args.size)]
        for step in steps:
            step()
            step()
            rate(step, args.seconds)
        rounds = [[args.size * rate(step, args.seconds) for step in steps] for _ in range(args.rounds)]
        own, other = (statistics.median(side) for side in zip(*rounds, strict=True))
        ratio = statistics.median(own / other for own, other in rounds)
        print(f"| {name} | {own:,.0f} | {other:,.0f} | {ratio:.1f} |", flush=True)


if __name__ == "__main__":
    main()
