"""Tree search and self-play, guided by a function that evaluates positions."""

import inspect
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from random import Random
from typing import Any, Literal, overload

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _native
from ._arguments import LONGEST_CLOCK, MOST, clock, one_of, real, seed_or_fresh, whole
from ._game import Game, Path, as_game
from ._player import Player
from ._state import Role, State

Evaluate = Callable[[NDArray[np.uint8], NDArray[np.bool_], NDArray[np.int64]], tuple[ArrayLike, ArrayLike]]

# A search begins no round after this share of the play clock.
CLOCK_SHARE = 0.8


@dataclass(frozen=True, eq=False)
class Advice:
    """What a search makes of a role's choice.

    Attributes:
        move: The move that it would play.
        policy: For each of `game.moves`, its share of the visits.
        values: For each of `game.roles`, the reward that it can expect.
    """

    role: str
    move: str
    policy: NDArray[np.float32]
    values: NDArray[np.float32]


@dataclass(frozen=True, eq=False)
class Examples:
    """What self-play gives to learn from. Each array has a row for each choice that was made, game by game.

    Attributes:
        observations: `[rows, facts]`, as in a batch. So are `legal` and `role`.
        policy: `[rows, moves]`, each action's share of the search's visits.
        rewards: `[rows, roles]`, each role's goal / 100 at the end of that game.
        action: `[rows]`, the action that was taken.
        game: `[rows]`, the number of the game, from 0.
    """

    observations: NDArray[np.uint8]
    legal: NDArray[np.bool_]
    role: NDArray[np.int64]
    policy: NDArray[np.float32]
    rewards: NDArray[np.float32]
    action: NDArray[np.int64]
    game: NDArray[np.int64]

    def __len__(self) -> int:
        return len(self.role)

    def __repr__(self) -> str:
        return f"<anygame.Examples: {len(self)} rows>"


def _checked(name: str, given: ArrayLike, shape: tuple[int, int], columns: str) -> NDArray[np.float32]:
    array = np.asarray(given, np.float32)
    if array.shape != shape:
        raise ValueError(f"evaluate must give {name} of shape {shape}, for [positions, {columns}], not {array.shape}")
    return array


def _flat(game: Game, evaluate: Evaluate) -> "_native._Evaluate":
    """The function as the engine calls it."""
    if not callable(evaluate):
        raise TypeError(f"evaluate must be a function of observations, legal and role, not {evaluate!r}")
    facts, moves, roles = len(game._encoding.facts), len(game._encoding.moves), len(game._roles)

    def call(
        observations: NDArray[np.uint8], flags: NDArray[np.uint8], role: NDArray[np.int64]
    ) -> tuple[NDArray[np.float32], NDArray[np.float32]]:
        rows = len(role)
        legal = flags.view(np.bool_).reshape(rows, moves)
        answer = evaluate(observations.reshape(rows, facts), legal, role)
        if not isinstance(answer, tuple | list) or len(answer) != 2:
            raise TypeError("evaluate must give a pair: the priors and the values")
        priors = np.where(legal, _checked("priors", answer[0], (rows, moves), "moves"), np.float32(0))
        values = _checked("values", answer[1], (rows, roles), "roles")
        if not (np.isfinite(values).all() and np.isfinite(priors).all()):
            raise ValueError("evaluate gave a prior or a value that is infinite or not a number")
        if priors.min() < 0:
            raise ValueError("evaluate gave a negative prior; they are probabilities, and not logits")
        return priors.flatten(), values.flatten()

    return call


def _settings(
    simulations: int,
    temperature: float,
    noise: float,
    concentration: float,
    exploration: float,
    batch_size: int,
    seed: int | None,
    seconds: float | None = None,
) -> dict[str, Any]:
    return {
        "simulations": whole("simulations", simulations, 0, MOST - 1),
        "temperature": real("temperature", temperature),
        "noise": real("noise", noise, 0, 1),
        "noise_concentration": real("noise_concentration", concentration, 1e-3),
        "exploration": real("exploration", exploration),
        "batch_size": whole("batch_size", batch_size),
        "seed": seed_or_fresh(seed),
        "seconds": None if seconds is None else clock("seconds", seconds),
    }


@overload
def search(state: State, evaluate: Evaluate, simulations: int = ..., **options: Any) -> Advice: ...
@overload
def search(state: Sequence[State], evaluate: Evaluate, simulations: int = ..., **options: Any) -> list[Advice]: ...
def search(  # type: ignore[misc]
    state: State | Sequence[State],
    evaluate: Evaluate,
    simulations: int = 200,
    *,
    role: Role | None = None,
    method: Literal["tree", "alphabeta"] = "tree",
    temperature: float = 0,
    noise: float = 0,
    noise_concentration: float = 10,
    exploration: float = 1.25,
    batch_size: int = 1024,
    seconds: float | None = None,
    seed: int | None = None,
) -> Advice | list[Advice]:
    """Searches a state, or several side by side, with AlphaZero's PUCT rule. The game must hide nothing.

    Args:
        evaluate: Gets `observations`, `legal` and `role` for some positions, as a batch has them. It gives priors of
            shape `[positions, moves]`, which are scaled over the legal actions, and each role's expected reward, of
            shape `[positions, roles]`.
        simulations: The descents from each state.
        role: Whose move is wanted. By default it is the first player that has a choice.
        method: `"alphabeta"` takes the selective alpha-beta of `best` in place of PUCT, for two players who take turns
            and have opposed goals. It begins no deeper pass once it has made `simulations` positions, and takes no
            notice of the next five arguments. Its policy is 1 for its move.
        temperature: The move is drawn in proportion to its visits to the power of one over this. With 0 it is the
            most visited.
        noise: The share of the state's priors that Dirichlet noise replaces.
        noise_concentration: The noise's alpha is this, divided by the number of legal actions.
        exploration: PUCT's constant.
        batch_size: `evaluate` gets up to about this many positions at once, or one for each state if those are more.
        seconds: Ends the search early after this long.
    """
    states = list(state) if isinstance(state, Iterable) else [state]
    if not all(isinstance(each, State) for each in states):
        raise TypeError("search takes a State, or a list of them")
    by_alpha_beta = one_of("method", method, ("tree", "alphabeta")) == "alphabeta"
    if not states:
        return []
    game = states[0].game
    if any(each.game != game for each in states):
        raise ValueError("the states must all be of one game")
    handles = [
        each._native if each.game._native.key == game._native.key else game._native.restore_state(*each._native.save())
        for each in states
    ]
    settings = _settings(simulations, temperature, noise, noise_concentration, exploration, batch_size, seed, seconds)
    place = None if role is None else game._role(role)
    found, has_overflowed = _native.search(game._native, handles, place, by_alpha_beta, _flat(game, evaluate), settings)
    if has_overflowed:
        game._warn_of_overflow()
    advice = [Advice(game._roles[chooser], move, policy, values) for chooser, move, policy, values in found]
    return advice[0] if isinstance(state, State) else advice


def self_play(
    game: Game | Path,
    evaluate: Evaluate,
    games: int = 256,
    simulations: int = 100,
    *,
    temperature: float = 1,
    temperature_steps: int | None = None,
    noise: float = 0.25,
    noise_concentration: float = 10,
    exploration: float = 1.25,
    batch_size: int = 1024,
    seed: int | None = None,
) -> Examples:
    """Plays whole games in which `search` makes every choice, and gives those choices to learn from.

    Args:
        games: How many to play. Up to `batch_size` of them are under way at once.
        temperature_steps: After so many steps of a game, the temperature is 0. By default it never is.

    The other arguments are those of `search`.
    """
    game = as_game(game)
    settings = _settings(simulations, temperature, noise, noise_concentration, exploration, batch_size, seed)
    steps = MOST if temperature_steps is None else whole("temperature_steps", temperature_steps, 0)
    arrays, has_overflowed = _native.self_play(
        game._native, whole("games", games), steps, _flat(game, evaluate), settings
    )
    if has_overflowed:
        game._warn_of_overflow()
    observations, legal, role, policy, rewards, action, number = arrays
    order = np.argsort(number, kind="stable")
    rows, facts, moves = len(order), len(game._encoding.facts), len(game._encoding.moves)
    return Examples(
        observations=observations.reshape(rows, facts)[order],
        legal=legal.view(np.bool_).reshape(rows, moves)[order],
        role=role[order],
        policy=policy.reshape(rows, moves)[order],
        rewards=rewards.reshape(rows, len(game._roles))[order],
        action=action[order],
        game=number[order],
    )


class SearchPlayer(Player):
    """A player that chooses by `search`, which gets these arguments. It stops early if its clock runs short."""

    def __init__(self, evaluate: Evaluate, simulations: int = 200, **options: Any) -> None:
        inspect.signature(search).bind(None, evaluate, simulations, **options)
        self.random = Random()
        self.evaluate = evaluate
        self.simulations = simulations
        self.options = options

    def choose(self, state: Any, legal: list[str]) -> str:
        if len(legal) == 1:
            return legal[0]
        if not isinstance(state, State):
            raise ValueError("this search sees the whole state, and the game hides information")
        own = {
            "role": getattr(self, "role", None),
            "seconds": min(max(1e-6, CLOCK_SHARE * self.time_left()), LONGEST_CLOCK),
            "seed": self.random.getrandbits(64),
        }
        return search(state, self.evaluate, self.simulations, **(own | self.options)).move
